#include "files.hpp"

namespace perfband {
namespace {

std::string backend_output(const std::string& backend, const std::string& device,
                           const std::string& rows) {
  return fmt::format(
      "Backend 1/2: {0}\n  Device description: {1}\n  Device memory: 9 MB (8 MB free)\n\n{2}"
      "  Backend {0}: \x1b[1;32mOK\x1b[0m\n",
      backend, device, rows);
}

std::string ops_output(const std::string& backends) {
  return "Testing 2 devices\n\n" + backends +
         "Backend 2/2: CPU\n  Skipping CPU backend\n2/2 backends passed\n\x1b[1;32mOK\x1b[0m\n";
}

const char* const add_row =
    "  ADD(type=f32,ne=[4,1]):     8190 runs -    12.25 us/run -  48 kB/run - \x1b[1;34m 3.74 "
    "GB/s\x1b[0m\n";

}  // namespace

TEST(BackendOps, ReadsTheConsole) {
  const std::string text = ops_output(backend_output(
      "Vulkan0", "Card (A)",
      std::string(add_row) + "  MUL(x=1): not supported\nfailed to allocate tensors\n" + add_row));
  for (const std::string& saved :
       {text, "ggml_vulkan: Found 1\n" + replace_all(text, "\n", "\r\n")}) {
    const ResultFile file = results_of(saved);
    const auto& cases = file.measurement.cases;
    EXPECT_EQ(file.format, "test-backend-ops");
    ASSERT_THAT(names_of(cases),
                ElementsAre("ADD(type=f32,ne=[4,1])", "MUL(x=1)", "ADD(type=f32,ne=[4,1]) #2"));
    EXPECT_DOUBLE_EQ(median_of(cases[0]), 12.25e-6);
    EXPECT_DOUBLE_EQ(cases[0].last_digit, 10e-9);
    EXPECT_EQ(cases[0].cpu_sign, "");
    EXPECT_EQ(cases[1].status, Status::skipped);
    EXPECT_EQ(file.measurement.context.at("device"), "Card (A)");
    EXPECT_THAT(file.measurement.notes, ElementsAre(HasSubstr("1 operation did not fit")));
  }
  EXPECT_THAT(refusal_of(text.substr(0, text.find("2/2 backends"))), HasSubstr("is unfinished"));
}

TEST(BackendOps, SaysWhereItRan) {
  EXPECT_NE(cases_of(ops_output(backend_output("CPU", "Ryzen", add_row)))[0].cpu_sign, "");
  EXPECT_EQ(cases_of(ops_output("Backend 1/2: BLAS\n  Skipping\n"))[0].status, Status::skipped);
  EXPECT_THAT(names_of(cases_of(ops_output(backend_output("CUDA0", "A", add_row) +
                                           backend_output("BLAS", "MKL", add_row) +
                                           backend_output("Vulkan0", "A", add_row)))),
              ElementsAre("CUDA0/ADD(type=f32,ne=[4,1])", "Vulkan0/ADD(type=f32,ne=[4,1])"));
}

TEST(BackendOps, ReadsSqlAndRefusesWhatHasNoTimes) {
  const std::string sql =
      "CREATE TABLE IF NOT EXISTS test_backend_ops (\n  op_name TEXT\n);\n\nINSERT INTO "
      "test_backend_ops (backend_name, op_name, op_params, test_mode, supported, time_us, "
      "device_description) VALUES ('CUDA0', 'ADD', 'ne=[4,1]', 'perf', '1', '2.500000', '');\n";
  EXPECT_THAT(names_of(cases_of(sql)), ElementsAre("ADD(ne=[4,1])"));
  EXPECT_DOUBLE_EQ(median_of(cases_of(sql)[0]), 2.5e-6);
  EXPECT_THAT(refusal_of(sql.substr(0, sql.size() - 12)), HasSubstr(":5: is unfinished"));
  EXPECT_THAT(refusal_of(replace_all(sql, "'perf'", "'test'")), HasSubstr("holds no times"));
  EXPECT_THAT(refusal_of(ops_output(backend_output("CUDA0", "A", "  ADD(a=1): OK\n"))),
              HasSubstr(":7: holds no times"));
  EXPECT_THAT(refusal_of(R"("backend_name","op_name","op_params")"), HasSubstr("--output csv"));
}

}  // namespace perfband
