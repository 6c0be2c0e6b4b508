// tests/fixtures/schema_1 is a bundle, less its programs, as the first release stored it. Its GPU
// figures come from the fake card. Never write it anew: a later format gets a folder of its own.
#include "store/baselines.hpp"
#include "store/result_file.hpp"
#include "store/test_tree.hpp"
#include "support.hpp"

namespace perfband {

TEST(ReleasedFiles, OpenWhole) {
  const TestTree tree = TestTree::open("tests/fixtures/schema_1", "");
  const auto tests = tree.manifest().tests;
  ASSERT_EQ(tests.size(), 5U);
  for (const ListedTest& test : tests) {
    SCOPED_TRACE(test.name);
    const TestResult result = load_result(tree.result_path(test.name));
    EXPECT_EQ(result_text(result), read_file(tree.result_path(test.name)));

    const Path file = baseline_path(test.baseline_dir, result.profile, test.name);
    const auto baseline = load_baseline(file);
    EXPECT_EQ(baseline_text(baseline.value()), read_file(file));
    EXPECT_THAT(unknown_keys(*baseline), IsEmpty());
    EXPECT_EQ(baseline_digest(baseline), result.baseline_digest);

    const TestSpec spec = tree.spec(test.name);
    EXPECT_EQ(spec.kind, result.kind);
    EXPECT_EQ(spec.policy.tolerance, baseline->policy.tolerance);
  }
}

}  // namespace perfband
