#pragma once

#include <stdexcept>

#include "web/visit.hpp"

namespace pricefeed::web {

/// A list has become shorter than the page that was asked for. The visitor is led to its first page.
struct PastLastPage : std::runtime_error {
  explicit PastLastPage(const std::string& first_page) : std::runtime_error(first_page) {}
};

/// The page of one of several lists in a document. The list's name is that of its parameter and of its
/// section.
class ListPage {
 public:
  /// Its links lead to the address of this visit.
  ListPage(const Visit& visit, std::string name, std::int64_t size);
  /// Its links lead to that address.
  ListPage(const Visit& visit, std::string name, std::int64_t size, std::string path, Pairs query);

  std::int64_t offset() const { return number_ * size_; }
  std::int64_t size() const { return size_; }
  /// Holds what the partial `pager` takes.
  PageData pager(bool has_more) const;
  /// Throws PastLastPage for an empty page, unless it is the first.
  void check_exists(bool is_empty) const;

  /// Cuts down to this page a list that starts at its offset, and has an item more if another page follows.
  template <class Item>
  PageData cut(std::vector<Item>& items) const {
    check_exists(items.empty());
    const bool has_more = std::ssize(items) > size_;
    items.erase(items.begin() + std::min(size_, std::ssize(items)), items.end());
    return pager(has_more);
  }
  /// Like `cut`, for a list that is all in memory.
  template <class Item>
  PageData paginate(std::vector<Item>& items) const {
    items.erase(items.begin(), items.begin() + std::min(offset(), std::ssize(items)));
    return cut(items);
  }

 private:
  std::string path_;
  Pairs query_;
  std::string name_;
  std::int64_t size_;
  std::int64_t number_;  ///< Counted from 0.
};

}  // namespace pricefeed::web
