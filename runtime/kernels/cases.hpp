#pragma once

#include <vector>

#include "kernels/kernel.hpp"
#include "kernels/naming.hpp"
#include "model/case.hpp"
#include "model/launch.hpp"

namespace perfband {

/// One case for each kernel and architecture, such as "gemm<float> [sm_90]", with metrics and no
/// median, sorted by name. A case takes several times a kernel's memory, so it is made on demand.
class KernelCases {
 public:
  /// Throws Error if there is no kernel.
  explicit KernelCases(DeviceCode code, std::vector<DeclaredLaunch> declared = {});
  KernelCases(const KernelCases&) = delete;
  KernelCases& operator=(const KernelCases&) = delete;

  /// The notes, and in context["compiler"] "nvcc-13.0" or the like, if all kernels agree on it.
  [[nodiscard]] const Measurement& heading() const { return heading_; }
  [[nodiscard]] std::size_t size() const { return named_.size(); }
  [[nodiscard]] Case at(std::size_t index) const;
  [[nodiscard]] Measurement all() const;

 private:
  DeviceCode code_;
  std::vector<DeclaredLaunch> declared_;
  std::vector<NamedKernel> named_;
  std::vector<const DeclaredLaunch*> launches_;
  Measurement heading_;
};

}  // namespace perfband
