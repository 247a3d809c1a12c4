#pragma once

#include "search/search.hpp"
#include "web/paging.hpp"

namespace pricefeed::web {

/// What the partial `offer_list` takes: a page of the offers that fit the words, in one shop or with an empty
/// id in all. Without words they are the shop's offers in the order of their ids.
PageData offer_list_of(Visit& visit, const std::string& shop, const std::string& words,
                       std::int64_t per_page);

/// A page of a search, or without words of the feed's live records.
SearchResult page_of_records(Visit& visit, const std::string& shop, const std::string& words,
                             const ListPage& page);

}  // namespace pricefeed::web
