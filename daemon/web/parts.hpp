#pragma once

#include <string>
#include <vector>

#include "operate/check.hpp"
#include "operate/status.hpp"
#include "web/visit.hpp"

// What several pages show, as the JSON that their partials take.

namespace pricefeed::web {

/// "19.90 EUR"
std::string price_text(const Offer& offer);
std::string availability_text(const Offer& offer);

/// The address if it is http or https, and else nothing.
std::string web_link(const std::string& address);

/// "97%", or nothing of nothing.
std::string percent_text(std::int64_t part, std::int64_t whole);

/// A word for the shop's state, and its colour.
std::string badge_of(const ShopStatus& status);
std::string badge_of(Outcome outcome);

std::string reasons_of(const Visit& visit, const std::vector<Reason>& reasons);
std::string faults_of(const Visit& visit, const std::vector<Warning>& warnings);
std::string counts_of(const Report& report);
std::string source_fields_of(const Check& check);
std::string overrides_of(const Visit& visit, const std::vector<Override>& entries);

/// The links before and after a page of `size` items out of `total`; null when there is only one.
std::string pager_of(const Visit& visit, api::Pairs query, std::size_t size, std::size_t total,
                     const std::string& path);

}  // namespace pricefeed::web
