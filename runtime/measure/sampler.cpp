#include "measure/sampler.hpp"

#include <algorithm>
#include <set>

namespace perfband {

void Sides::with_partner(const std::function<void(const Program&)>& action) {
  if (!partner_) return;
  try {
    action(*partner_);
  } catch (const RunFailure& failure) {
    if (partner_->is_overdue())
      throw RunFailure("on the other side of the pair, {}", failure.what());
    remarks.emplace_back(reason::PartnerFailed{failure.what()});
    partner_.reset();
  }
}

Sides Sides::run_from(std::shared_ptr<const FreshCopy> candidate,
                      std::shared_ptr<const FreshCopy> partner) const {
  Sides copies = *this;
  copies.candidate_ = candidate_.run_from(std::move(candidate));
  copies.partner_ = partner_.value().run_from(std::move(partner));
  return copies;
}

void mark_order(const std::vector<std::string>& all, const NameFilter& did_run,
                std::vector<Reading>& readings) {
  const std::set<std::string> unbroken(all.begin(),
                                       std::find_if_not(all.begin(), all.end(), did_run));
  for (Reading& reading : readings) {
    if (unbroken.count(reading.candidate.name) == 0) reading.order = Order::any;
  }
}

}  // namespace perfband
