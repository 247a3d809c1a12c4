#include "web/paging.hpp"

#include <optional>

#include <fmt/core.h>

#include "base/text/text.hpp"

namespace pricefeed::web {

ListPage::ListPage(const Visit& visit, std::string name, std::int64_t size)
    : ListPage(visit, std::move(name), size, visit.request.path, visit.request.query) {
  std::erase_if(query_, [&](const auto& parameter) {
    return parameter.first == name_ || parameter.first == "ran" || parameter.first == "whole";
  });
}

ListPage::ListPage(const Visit& visit, std::string name, std::int64_t size, std::string path, Pairs query)
    : path_(std::move(path)),
      query_(std::move(query)),
      name_(std::move(name)),
      size_(size),
      number_(std::clamp<std::int64_t>(parse_integer(visit[name_]).value_or(1), 1, 1'000'000) - 1) {}

void ListPage::check_exists(bool is_empty) const {
  if (is_empty && number_ > 0) {
    throw PastLastPage(link(path_, query_) + "#" + name_);
  }
}

PageData ListPage::pager(bool has_more) const {
  const auto to = [&](std::int64_t number) {
    Pairs query = query_;
    query.emplace_back(name_, std::to_string(number + 1));
    return link(path_, query) + "#" + name_;
  };
  PageData links;
  links.text("previous", number_ > 0 ? to(number_ - 1) : "").text("next", has_more ? to(number_ + 1) : "");
  links.text("place", fmt::format("Page {}", number_ + 1));
  return PageData().section("pager", number_ > 0 || has_more ? std::optional(links) : std::nullopt);
}

}  // namespace pricefeed::web
