// fmt, compiled once. Header-only, it would be a third of every folder's build time, and its
// shared library would be one more that each machine must have to run a bundle.
#include <fmt/format-inl.h>

// The templates that fmt's headers leave to its library.
namespace fmt::detail {
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);
#if FMT_VERSION / 10000 == 10
template void vformat_to(buffer<char>&, string_view, vformat_args<>::type, locale_ref);
#endif
}  // namespace fmt::detail
