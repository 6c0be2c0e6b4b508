#include "partner/base_build.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "model/test_result.hpp"

namespace perfband {
namespace {

bool only_adds_to(const TestTree& base, const TestTree& tree, TestKind kind) {
  const auto tests = base.manifest().tests;
  if (tests.empty()) throw Error("PERFBAND_BASE: {} holds no perf tests", base.root().string());
  std::set<std::pair<std::string, TestKind>> own;
  for (const ListedTest& test : tree.manifest().tests) own.emplace(test.name, test.kind);
  const auto is_kept = [&](const ListedTest& test) {
    return own.count({test.name, test.kind}) != 0;
  };
  const auto is_alike = [&](const ListedTest& test) { return test.kind == kind; };
  return std::any_of(tests.begin(), tests.end(), is_alike) &&
         std::all_of(tests.begin(), tests.end(), is_kept);
}

}  // namespace

Counterpart counterpart_in(const Path& base, const TestTree& tree, const TestSpec& spec) {
  // CTest starts tests in their own folders, so a relative path is read from where ctest was typed.
  const char* typed_in = std::getenv("PWD");
  Path folder = base;
  for (const Path& origin : {tree.root(), Path(typed_in == nullptr ? "" : typed_in)}) {
    if (std::filesystem::exists(TestTree(origin / base).manifest_path())) folder = origin / base;
  }
  const std::string build_type = fact(spec.built_with, "build_type");
  const TestTree other = [&] {
    try {
      return TestTree::open(folder, build_type);
    } catch (const Error& error) {
      throw Error("PERFBAND_BASE: {}{}", error.what(),
                  folder.is_relative() ? ", as an absolute path" : "");
    }
  }();
  if (other.root() == tree.root()) {
    throw Error("PERFBAND_BASE names this very build; name a build of the base commit");
  }
  if (!other.lists(spec.name, spec.kind))
    return {std::nullopt, only_adds_to(other, tree, spec.kind)};
  TestSpec partner = other.spec(spec.name);
  if (!partner.skip_reason.empty()) return {};
  if (!build_type_conflict(partner.built_with, build_type).empty()) {
    throw Error("PERFBAND_BASE is a {} build and this is {}; build both alike",
                fact(partner.built_with, "build_type"), build_type);
  }
  // A base that was never built would quietly turn every pair into an unpaired case.
  const Path program = partner.command.back();
  if (program.is_absolute() && !std::filesystem::exists(program)) {
    throw Error("PERFBAND_BASE: {} does not exist; build the base first", program.string());
  }
  return {partner, false, other.root()};
}

}  // namespace perfband
