#include "web/paging.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace pricefeed::web {

std::optional<PageData> pager_of(const Visit& visit, Pairs query, std::size_t size, std::size_t total,
                                 const std::string& path) {
  const std::size_t page = visit.page_number() + 1;
  const std::size_t pages = (total + size - 1) / size;
  query.emplace_back("page", "");
  const auto to = [&](std::size_t other) {
    query.back().second = std::to_string(other);
    return other >= 1 && other <= pages ? link(path, query) : "";
  };
  return pages <= 1 && page == 1
             ? std::optional<PageData>()
             : PageData()
                   .text("previous", to(std::min(page - 1, pages)))
                   .text("next", to(page + 1))
                   .text("place",
                         page > pages ? "Past the last page" : fmt::format("Page {} of {}", page, pages));
}

std::optional<PageData> open_pager_of(const Visit& visit, Pairs query, bool has_more,
                                      const std::string& path) {
  const std::size_t page = visit.page_number() + 1;
  auto pager = pager_of(visit, std::move(query), 1, page + (has_more ? 1 : 0), path);
  return pager && has_more ? pager->text("place", fmt::format("Page {}", page)) : pager;
}

PageData ListPage::pager(bool has_more) const {
  Pairs query = visit_.request.query;
  std::erase_if(query, [&](const auto& parameter) {
    return parameter.first == name_ || parameter.first == "did" || parameter.first == "ran" ||
           parameter.first == "whole";
  });
  query.emplace_back(name_, "");
  const auto to = [&](std::int64_t number) {
    query.back().second = std::to_string(number + 1);
    return link(visit_.request.path, query) + "#" + name_;
  };
  PageData links;
  links.text("previous", number_ > 0 ? to(number_ - 1) : "").text("next", has_more ? to(number_ + 1) : "");
  return PageData().section("pager",
                            number_ > 0 || has_more
                                ? std::optional(links.text("place", fmt::format("Page {}", number_ + 1)))
                                : std::nullopt);
}

}  // namespace pricefeed::web
