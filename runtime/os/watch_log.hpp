#pragma once

namespace perfband {

/// A watcher's log is records of "<event><detail>\0<text>\0", where the text is mostly a path.
enum class WatchEvent : char {
  looked_for = 'e',  ///< The detail is its stamp at that moment,
  read = 'r',        ///< and here too.
  wrote = 'w',
  replaced = 't',   ///< The detail names the process.
  connected = 'c',  ///< The text is an address,
  bound = 'b',      ///< and here too.
  ended = 'z',      ///< The text says why the watch ended early, if it did.
};

}  // namespace perfband
