// LLVM's "User Guide for AMDGPU Backend" documents the keys.
#include "kernels/amd/metadata.hpp"

#include <map>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "binary/bytes.hpp"
#include "json/document.hpp"
#include "model/vendor.hpp"

namespace perfband {
namespace {

// Takes the values as they pass. Most of a note describes arguments, and a tree of those is slow.
class MetadataReader final : public Json::json_sax_t {
 public:
  std::vector<Kernel> take() {
    // The triple, such as amdgcn-amd-amdhsa--, has three parts and an empty one.
    const std::size_t end = target_.find("--");
    const auto architecture =
        end == std::string::npos ? std::nullopt : amd().architecture_named(target_.substr(end + 2));
    if (!architecture) refuse_layout("a code object that names no target, as before version 4");
    for (Kernel& kernel : kernels_) kernel.architecture = *architecture;
    return std::move(kernels_);
  }

  bool key(std::string& name) override {
    if (depth_ == root_depth) root_key_ = name;
    if (is_in_kernel()) key_ = name;
    return true;
  }
  bool string(std::string& value) override {
    if (depth_ == root_depth && root_key_ == "amdhsa.target") target_ = value;
    if (is_in_kernel() && key_ == ".symbol") symbol_ = value;
    return true;
  }
  bool number_unsigned(std::uint64_t value) override {
    if (is_in_kernel()) numbers_[key_] = value;
    return true;
  }
  bool start_object(std::size_t) override { return ++depth_ < most_depth; }
  bool start_array(std::size_t) override { return ++depth_ < most_depth; }
  bool end_object() override {
    if (is_in_kernel()) end_kernel();
    return end_array();
  }
  bool end_array() override {
    --depth_;
    return true;
  }

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(std::int64_t) override { return true; }
  bool number_float(double, const std::string&) override { return true; }
  bool binary(Json::binary_t&) override { return true; }
  bool parse_error(std::size_t, const std::string&, const Json::exception&) override {
    return false;
  }

 private:
  static constexpr int root_depth = 1;
  static constexpr int kernel_depth = 3;
  static constexpr int most_depth = 32;  // The parser recurses.

  [[nodiscard]] bool is_in_kernel() const {
    return depth_ == kernel_depth && root_key_ == "amdhsa.kernels";
  }

  [[nodiscard]] std::uint64_t number(const char* key) const {
    const auto found = numbers_.find(key);
    if (found == numbers_.end()) refuse_layout(fmt::format("a kernel without {}", key));
    return found->second;
  }

  void end_kernel() {
    constexpr std::string_view descriptor_suffix = ".kd";
    // What the compiler writes where the source gives no bound.
    constexpr std::uint64_t largest_block = 1024;
    if (!ends_with(symbol_, descriptor_suffix)) refuse_layout("a kernel without a descriptor");
    Kernel& kernel = kernels_.emplace_back();
    kernel.symbol = symbol_.substr(0, symbol_.size() - descriptor_suffix.size());
    kernel.registers = number(".vgpr_count");
    kernel.scalar_registers = number(".sgpr_count");
    kernel.stack_bytes = number(".private_segment_fixed_size");
    kernel.shared_bytes = number(".group_segment_fixed_size");
    kernel.spills = numbers_[".vgpr_spill_count"];  // Hand-written kernels may leave it out.
    const std::uint64_t lanes = number(".wavefront_size");
    if (lanes != 32 && lanes != 64) refuse_layout("a wave of neither 32 nor 64 lanes");
    kernel.warp_threads = lanes;
    const std::uint64_t bound = number(".max_flat_workgroup_size");
    kernel.launch_bound = bound < largest_block ? bound : 0;
    symbol_.clear();
    numbers_.clear();
  }

  int depth_ = 0;
  std::string root_key_;
  std::string key_;
  std::string target_;
  std::string symbol_;
  std::map<std::string, std::uint64_t> numbers_;
  std::vector<Kernel> kernels_;
};

}  // namespace

std::vector<Kernel> read_amd_metadata(std::string_view message_pack) {
  MetadataReader reader;
  if (!Json::sax_parse(message_pack.begin(), message_pack.end(), &reader,
                       Json::input_format_t::msgpack)) {
    refuse_layout("kernel metadata that is not MessagePack");
  }
  return reader.take();
}

}  // namespace perfband
