#include "model/relative.hpp"

#include "support.hpp"

namespace perfband {
namespace {

std::string reference_among(const std::string& relative_to, const std::vector<std::string>& names) {
  return References(relative_to, names).of(names[0]);
}

Case timed_case(const std::string& name, double seconds) {
  Case item;
  item.name = name;
  item.median = seconds;
  return item;
}

TEST(References, TheStartOfANameComesFirst) {
  EXPECT_EQ(reference_among("cublas", {"mine/1024/8"}), "cublas/1024/8");
  EXPECT_EQ(reference_among("cublas", {"mine", "cublas"}), "cublas");
  EXPECT_EQ(reference_among("gemm/cublas", {"gemm/mine/1024"}), "gemm/cublas/1024");
  EXPECT_EQ(reference_among("g<float, C>", {"g<half, W>/8", "g<float, C>/8"}), "g<float, C>/8");
  const References references("cublas", {"cublas/1", "cublas_lt/1", "mine/cublas"});
  EXPECT_TRUE(references.includes("cublas/1"));
  EXPECT_FALSE(references.includes("cublas_lt/1"));
  EXPECT_FALSE(references.includes("mine/cublas"));
  EXPECT_FALSE(References("", {"a", ""}).includes(""));
}

TEST(References, ElseTheCaseThatDiffersInJustOnePart) {
  const std::vector<std::string> names{
      "g<float, C>/n:8", "g<half, C>/n:8",   "g<half, C>/n:9", "g<C, pair<a, b>>",
      "f/impl:C/8",      "nv/Impl=C T=F32",  "h/C/8",          "C<half>/8",
      "k<ns::C>",        "g<half, NotC>/n:8"};
  const References references("C", names);
  EXPECT_EQ(references.of("g<half, Warp>/n:8"), "g<half, C>/n:8");
  EXPECT_EQ(references.of("g<float, Tiled<16, 8>>/n:8"), "g<float, C>/n:8");
  EXPECT_EQ(references.of("g<unsigned int, pair<a, b>>"), "g<C, pair<a, b>>");
  EXPECT_EQ(references.of("f/impl:mine/8"), "f/impl:C/8");
  EXPECT_EQ(references.of("nv/Impl=mine T=F32"), "nv/Impl=C T=F32");
  EXPECT_EQ(references.of("h/mine/8"), "h/C/8");
  EXPECT_EQ(references.of("mine<half>/8"), "C<half>/8");
  EXPECT_EQ(references.of("k<ns::Warp>"), "k<ns::C>");
  for (const char* name :
       {"g<double, Warp>/n:8", "g<half, Warp>/n:7", "g<half, Warp, 2>/n:8", "h/a/b/8"}) {
    EXPECT_EQ(references.of(name), "") << name;
  }
  EXPECT_TRUE(references.includes("g<half, C>/n:9"));
  EXPECT_FALSE(references.includes("g<half, NotC>/n:8"));
}

TEST(References, ARatioNamesItsReferenceAndNoneIsGuessed) {
  const References references("C", {"f<C, b>", "f<a, C>"});
  const Case reference = timed_case("f<C, b>", 2);
  const Case ratio = references.divide(timed_case("f<x, b>", 3), &reference);
  EXPECT_EQ(ratio.median, 1.5);
  EXPECT_THAT(ratio.notes, ElementsAre("relative to f<C, b>"));
  EXPECT_THAT(references.divide(timed_case("f<a, b>", 3), nullptr).message,
              HasSubstr("could be 'f<C, b>' or 'f<a, C>'"));
  EXPECT_THAT(references.divide(timed_case("f<x, y>", 3), nullptr).message,
              HasSubstr("no case differs from it just by 'C'"));
}

}  // namespace
}  // namespace perfband
