#pragma once

#include <map>
#include <string>
#include <vector>

#include "git/repository.hpp"

namespace perfband {

/// One commit's change to a baseline file.
struct FileRevision {
  std::string commit;
  std::string date;
  std::string subject;
  FileChange change;
};

/// For each profile that has ever had the test in `folder`, its file's revisions, newest first.
/// Follows renamed tests and moved folders. The number of git processes does not grow with the
/// number of profiles.
std::map<std::string, std::vector<FileRevision>> revisions_by_profile(const Repository& repository,
                                                                      const std::string& folder,
                                                                      const std::string& test);

}  // namespace perfband
