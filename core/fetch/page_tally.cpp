#include "fetch/page_tally.hpp"

#include <algorithm>

#include "base/text/wording.hpp"
#include "feed/mapping/recognition.hpp"
#include "feed/read/paging.hpp"
#include "feed/read/source_field.hpp"
#include "feed/read/splitter.hpp"

namespace pricefeed {

PageContent PageTally::read(const File& page, const std::string& charset) {
  const FeedText text(page, shop_.read.encoding, charset);
  const FindEssentials find_essentials = essentials_finder(shop_.mapping);
  if (const std::string head(trim(text.head(4096))); head.empty() || head == "{}") {
    return {.is_blank = true};
  }
  const bool has_own_layout = !layout_ || layout_->format == Format::csv || layout_->fields.empty();
  const Layout layout = has_own_layout ? detect_layout(text, shop_.read, find_essentials) : *layout_;
  PageContent content;
  const auto splitter = Splitter::open(text, layout);
  for (Chunk chunk; splitter->next(chunk);) {
    for (const RawRecord& raw : chunk.records) {
      if (const std::string_view bytes = trim(chunk.bytes_of(raw)); !bytes.empty()) {
        content.records.push_back(hash_of(bytes));
      }
    }
  }
  content.envelope = std::move(splitter->take_endings().front().envelope);
  for (const auto& [path, value] : content.envelope.values()) {
    if (reports_failure(path, value.text) && !is_ignored(path)) {
      throw Refusal(Code::pages_incomplete,
                    fmt::format("It reports a failure: {} is {}.", printable(path), printable(value.text)));
    }
  }
  if (!layout_) {
    layout_ = layout;
  } else if (content.records.empty()) {
    check_is_end(text, content.envelope);
  }
  return content;
}

void PageTally::check_is_end(const FeedText& text, const Envelope& envelope) const {
  const FindEssentials find_essentials = essentials_finder(shop_.mapping);
  const Layout own = detect_layout(text, shop_.read, find_essentials);
  const auto has_root = [&](const std::string& sign) { return std::ranges::count(layout_->signs, sign) > 0; };
  std::string list = layout_->record_path.empty() ? "" : layout_->record_path.front();
  std::ranges::replace(list, '.', '/');
  const bool is_like_the_first =
      own.format == layout_->format &&
      (own.format == Format::csv ? find_essentials(own.fields, own.format).complete()
       : own.format == Format::xml
           ? own.fields.empty() && has_root("<" + envelope.groups().begin()->first + ">")
           : own.fields.empty() || envelope.values().contains(list));
  if (!is_like_the_first) {
    throw Refusal(Code::pages_incomplete,
                  fmt::format("It has no records, and does not look like the end of the list either: {}",
                              printable(trim(text.head(1000)))));
  }
}

bool PageTally::is_ignored(const std::string& name) const {
  return std::ranges::count(shop_.mapping.ignore, name_key(name), name_key) > 0;
}

bool PageTally::knows_any_of(const PageContent& page) const {
  return std::ranges::any_of(page.records, [&](Hash hash) { return known_.contains(hash); });
}

bool PageTally::knows_all_of(const PageContent& page) const {
  return !page.records.empty() &&
         std::ranges::all_of(page.records, [&](Hash hash) { return known_.contains(hash); });
}

void PageTally::add(const PageContent& page, const Response& response) {
  // The empty page after the last often states a total of 0.
  if (page.records.empty() && pages_ > 0) {
    return;
  }

  ++pages_;
  // A record that comes again has moved over from the page before, and may have pushed another out of sight.
  records_ += std::ranges::count_if(page.records, [&](Hash hash) { return !known_.contains(hash); });
  known_.insert(page.records.begin(), page.records.end());
  const auto note = [&](const std::string& name, std::optional<std::int64_t> number, bool counts_pages,
                        bool is_certain) {
    if (number >= 0 && !is_ignored(name)) {
      Statement& statement = statements_[name];
      statement = {counts_pages, std::min(statement.least, *number), std::max(statement.most, *number),
                   statement.may_count_its_page && !is_certain && number == std::ssize(page.records)};
    }
  };
  note("the header with the total", response.total_records, false, true);
  note("the header with the number of pages", response.total_pages, true, true);
  for (const auto& [path, value] : page.envelope.values()) {
    if (value.count == 1 && (is_page_count(path) || is_record_count(path))) {
      note(path, parse_integer(value.text), is_page_count(path), is_page_count(path));
    }
    has_room_left_ =
        has_room_left_ || (is_page_size(path) && parse_integer(value.text) > std::ssize(page.records));
  }
}

bool PageTally::has_total() const {
  return std::ranges::any_of(statements_, [&](const auto& entry) {
    return !entry.second.may_count_its_page || (pages_ == 1 && has_room_left_);
  });
}

std::string PageTally::disagreement() const {
  for (const auto& [name, statement] : statements_) {
    const auto states = [&, &stated = statement](std::int64_t number) {
      return stated.least == number && stated.most == number;
    };
    // Under `pages`, a `total` counts those.
    const bool agrees = statement.counts_pages
                            ? statement.most <= pages_
                            : statement.may_count_its_page || states(records_) ||
                                  (states(pages_) && ascii_lower(name).find("pages/") != std::string::npos);
    if (!agrees) {
      return fmt::format("{} {} {}, but {} says {}{}.", counted(pages_, "page"), pages_ == 1 ? "has" : "have",
                         counted(records_, "different record"), printable(name), grouped(statement.most),
                         statement.least != statement.most
                             ? fmt::format(", and on another page {}", grouped(statement.least))
                             : "");
    }
  }
  return "";
}

}  // namespace pricefeed
