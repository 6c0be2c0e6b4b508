#include "files.hpp"

namespace perfband {
namespace {

const ReadOptions matmul_layout{"TFLOP/s:higher", {"M", "causal"}};

std::vector<Case> csv_cases(const std::string& text, const ReadOptions& options = matmul_layout) {
  const ScratchFolder folder;
  write_text(folder.path() / "out", text);
  return read_any_format(folder.path() / "out", options).measurement.cases;
}

std::string csv_refusal(const std::string& text, const ReadOptions& options = matmul_layout) {
  return error_of([&] { csv_cases(text, options); });
}

}  // namespace

TEST(Triton, GivesACaseForEachProviderAndRow) {
  const auto cases = csv_cases(read_file(fixture("triton/matmul.csv")));
  ASSERT_THAT(names_of(cases),
              ElementsAre("cuBLAS/M=384 causal=True", "cuBLAS/M=1048576 causal=False",
                          "Triton/M=384 causal=True", "Triton/M=1048576 causal=False"));
  EXPECT_EQ(median_of(cases[0]), 13.824);
  EXPECT_EQ(cases[0].unit, "TFLOP/s");
  EXPECT_EQ(cases[0].better, Better::higher);
  EXPECT_EQ(cases[3].status, Status::error);
  EXPECT_DOUBLE_EQ(median_of(csv_cases("N,a\n1,2.5", {"ms", {"N"}})[0]), 2.5e-3);
}

TEST(Triton, ReadsTheSameAsASpreadsheetSavesIt) {
  const auto clean = csv_cases(read_file(fixture("triton/matmul.csv")));
  for (const char* saved : {
           "\xEF\xBB\xBFM,causal,cuBLAS,Triton\r\n384,TRUE,13.824,12.5\r\n1048576,FALSE,200.125,",
           "M;causal;cuBLAS;Triton\r\n384;TRUE;13,824;12,5\r\n1048576;FALSE;200,125;\r\n;;;\r\n",
           "sep=;\nM;causal;cuBLAS;Triton;\n384;True;13.824;12.5;\n1048576;False;200.125;;\n",
           "M,causal,cuBLAS,Triton\n384,TRUE,\"13,824\",\"12,5\"\n1048576,FALSE,\"200,125\",\n",
           "M\tcausal\tcuBLAS\tTriton\r384\ttrue\t1.3824E+01\t12.5\r1.048576E+06\tfalse\t200."
           "125\t\r",
           "\"M\", \"causal\", cuBLAS, Triton\n\n384, \"True\", 13.824, 12.5\n1048576, False, "
           "200.125, \n",
           ",M,causal,cuBLAS,Triton\n0,384,True,13.824,12.5\n1,1048576,False,200.125,NaN\n",
       }) {
    const auto cases = csv_cases(saved);
    ASSERT_EQ(names_of(cases), names_of(clean)) << saved;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      EXPECT_EQ(cases[index].median, clean[index].median) << saved;
    }
  }
}

TEST(Triton, GuessesNothing) {
  const std::string header = "M,causal,Triton\n";
  const std::string file = header + "1,True,2\n";
  EXPECT_THAT(csv_refusal(file, {"", {"M", "causal"}}), HasSubstr("does not say its unit"));
  EXPECT_THAT(csv_refusal(file, {"TFLOPS", {"M"}}), HasSubstr("which way is better"));
  EXPECT_THAT(csv_refusal(file, {"ms:higher", {"M"}}), HasSubstr("always better when lower"));
  EXPECT_THAT(csv_refusal(file, {"ms"}), HasSubstr("not all of M, causal, Triton"));
  EXPECT_THAT(csv_refusal(file, {"ms", {"M"}}), HasSubstr(":2: 'True' under causal"));
  EXPECT_THAT(csv_refusal(file, {"ms", {"M,causal,K"}}), HasSubstr("no column 'K'"));
  EXPECT_THAT(csv_refusal(file + "1.0,TRUE,3\n"), HasSubstr(":3: duplicate name"));
  EXPECT_THAT(csv_refusal(file + file), HasSubstr(":3: 'Triton' under Triton"));
  EXPECT_THAT(csv_refusal(file + "2,Tr"), HasSubstr(":3: has 2 cells"));
  EXPECT_THAT(csv_refusal(header + "1,True,\"2"), HasSubstr(":2: has a quote"));
  EXPECT_THAT(csv_refusal(header + "1,True,\"1,234\""), HasSubstr("thousands separator"));
  EXPECT_THAT(csv_refusal("M;causal;a;b\n1;True;1.234;5,5"), HasSubstr("thousands separator"));
  EXPECT_THAT(csv_refusal({"\xFF\xFEM\0", 4}), HasSubstr("UTF-8"));
  EXPECT_THAT(csv_refusal(header + std::string(70000, 'x')), HasSubstr("limit of 65536 bytes"));
}

TEST(Triton, TakesTheUnitFromTheHeadings) {
  const auto first = [](const std::string& headings, const std::string& unit = "") {
    const auto columns = std::count(headings.begin(), headings.end(), ',') + 1;
    return csv_cases("N," + headings + (columns == 1 ? "\n1,2.5" : "\n1,2.5,3"), {unit, {"N"}})[0];
  };
  EXPECT_EQ(first("a (TFLOPS),b (TFLOPS)").name, "a/N=1");
  EXPECT_EQ(first("a (TFLOPS),b (TFLOPS)").former_name, "a (TFLOPS)/N=1");
  EXPECT_EQ(first("a (TFLOPS)").unit, "TFLOP/s");
  EXPECT_EQ(first("a (GBps)").better, Better::higher);
  EXPECT_DOUBLE_EQ(median_of(first("a (Latency (us))")), 2.5e-6);
  EXPECT_EQ(first("a (fp8) (runtime(ms)),Diff").name, "a/N=1");
  EXPECT_EQ(first("a ()", "ms").name, "a/N=1");
  EXPECT_EQ(first("a (Speed),b (Speed)", "ms").name, "a/N=1");
  for (const std::string release : {"a (fp16)", "a (fp16) (ms)", "a (fp16) (ms),b (fp16) (ms)"}) {
    EXPECT_EQ(first(release, "ms").name, "a/N=1");
  }
  EXPECT_EQ(first("a (fp16) (ms),a (fp8) (ms)").name, "a (fp16)/N=1");
  // The stated spelling stays, as in older baselines, and a change of scale is still seen.
  EXPECT_EQ(first("a (GB/s)", "GBps:higher").unit, "GBps");
  EXPECT_NE(first("a (GB/s)", "GBps:higher").method, first("a (TB/s)", "GBps:higher").method);
  for (const auto& [label, stated] :
       Facts{{"ms", "TFLOP/s:higher"}, {"us", "ms"}, {"GB/s", "ms"}, {"TFLOPS", "TFLOP/s:lower"}}) {
    EXPECT_THAT(csv_refusal("N,a (" + label + ")\n1,2", {stated, {"N"}}), HasSubstr("ylabel"));
  }
}

TEST(Triton, KnowsHowManyDigitsWereWritten) {
  const auto cases = csv_cases("N,a\n1,0.0\n2,2\n3,0.25", {"ms", {"N"}});
  EXPECT_THAT(cases[0].message, HasSubstr("save_precision"));
  EXPECT_DOUBLE_EQ(cases[1].last_digit, 10e-6);
}

TEST(Triton, ReadsEveryPlotInAFolder) {
  const ScratchFolder folder;
  write_text(folder.path() / "softmax.csv", "N,Triton\n8,1\n");
  write_text(folder.path() / "add.csv", "size,Triton\n4,2\n");
  write_text(folder.path() / "results.html", "<html>");
  EXPECT_THAT(names_of(read_any_format(folder.path(), {"ms", {"N", "size"}}).measurement.cases),
              ElementsAre("Triton/add/size=4", "Triton/softmax/N=8"));
}

}  // namespace perfband
