#pragma once

#include <deque>
#include <memory>
#include <set>

#include "feed/read/reader.hpp"

namespace pricefeed {

/// A file's records, whatever parts it has. Each file, page or sheet has its own text and layout, and they
/// are read one after the other as one feed. Threads may share it.
class FeedContent {
 public:
  struct Section {
    std::string name;  ///< Empty in a feed that is one plain file.
    FeedText text;
    std::shared_ptr<const Layout> layout;
  };

  /// Chooses the sheets, and finds the layouts. Throws a Refusal for what is no feed.
  FeedContent(const File& file, const std::string& http_charset, const ReadOptions& options,
              const FindEssentials& find_essentials);

  /// The layout of the first part that has records, with the fields of all parts.
  const Layout& layout() const { return layout_; }

  const std::deque<Section>& sections() const { return sections_; }
  const std::string& name_of_part(std::size_t part) const { return sections_[part].name; }
  const std::string& encoding() const { return sections_.front().text.encoding(); }

  /// The bytes that are read, so without the sheets that were not chosen.
  std::int64_t size() const { return size_; }

  // As in Bundle.
  bool is_paged() const { return is_paged_; }
  const std::string& date() const { return date_; }

  /// The names of the visible sheets that are not read.
  const std::vector<std::string>& other_sheets() const { return other_sheets_; }

  // What these give refers to the content and the selection. Their Refusals name the part.
  std::unique_ptr<Splitter> splitter() const;
  std::unique_ptr<Parser> parser(const Selection& selection) const;
  Reader reader(const Selection& selection) const { return {splitter(), parser(selection)}; }

 private:
  void add_section(const File& file, const Part& part, const ReadOptions& options,
                   const FindEssentials& find_essentials);
  void merge_layout(const Section& section);
  bool is_one_plain_file() const { return sections_.size() == 1 && sections_[0].name.empty(); }

  std::deque<Section> sections_;
  Layout layout_;
  std::set<std::string> known_fields_;  ///< Those in `layout_`.
  std::int64_t size_ = 0;
  bool is_paged_ = false;
  std::string date_;
  std::vector<std::string> other_sheets_;
};

}  // namespace pricefeed
