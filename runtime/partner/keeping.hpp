#pragma once

#include "measure/rounds.hpp"
#include "partner/reference_store.hpp"

namespace perfband {

/// A program that may stand for some figures.
struct ReferenceCandidate {
  TestSpec call;    ///< As its build gave it.
  Program program;  ///< Runs it where it is.
  KeptReference figures;
};

/// Copies the program, and keeps the copy for the cases in which it measures as its original does.
/// Only then do the references go that it replaces, except the one in `spared`. `own` is the call
/// of the test that is running. Whatever goes wrong becomes a remark.
void keep_reference(const ReferenceStore& store, const Situation& situation, const TestSpec& own,
                    const ReferenceCandidate& candidate, const Path& spared,
                    const RoundHooks& hooks, Reasons& remarks);

}  // namespace perfband
