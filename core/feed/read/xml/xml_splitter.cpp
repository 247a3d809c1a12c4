#include <cstring>
#include <deque>
#include <optional>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "base/memory/byte_block.hpp"
#include "base/text/text.hpp"
#include "feed/read/formats.hpp"
#include "feed/read/xml/xml_scanner.hpp"

namespace pricefeed {
namespace {

std::string_view without_cdata(std::string_view text) {
  constexpr std::string_view opener = "<![CDATA[";
  text = trim(text);
  return text.starts_with(opener) ? text.substr(opener.size(), text.find("]]>") - opener.size()) : text;
}

/// Where the tag that starts at `at` has its `>`.
std::size_t end_of_tag(std::string_view text, std::size_t at) {
  while ((at = text.find_first_of("\"'>", at + 1)) != std::string_view::npos && text[at] != '>') {
    at = std::min(text.find(text[at], at + 1), text.size());
  }
  return at;
}

bool starts_with_name(std::string_view text, std::string_view name) {
  return text.size() > name.size() && text.starts_with(name) &&
         (text[name.size()] == '>' || text[name.size()] == '/' ||
          static_cast<unsigned char>(text[name.size()]) <= ' ');
}

/// The next `<` after `at` that could start a tag whose name begins with `initial`, a comment, CDATA or an
/// instruction.
std::size_t next_candidate(std::string_view text, std::size_t at, char initial) {
  // The blocks overlap, so that the two bytes behind each `<` are in its block.
  constexpr std::size_t step = ByteBlock::size - 2;
  for (at = std::min(at, text.size()) + 1; at < text.size(); at += step) {
    const ByteBlock block(text, at);
    const std::uint64_t names = block.any_of(initial);
    const std::uint64_t follows = names | block.any_of('!', '?') | (block.any_of('/') & names >> 1);
    if (std::uint64_t found = block.any_of('<') & follows >> 1 & (~std::uint64_t{0} >> 2); found != 0) {
      return at + take_lowest(found);
    }
  }
  return std::string_view::npos;
}

/// The size of the element of that name which `text` starts with; 0 when it starts otherwise, or ends first.
/// It looks only at tags of that name, so it is right for well-formed text, and is no check.
std::size_t size_of_element(std::string_view text, std::string_view name) {
  if (!text.starts_with('<') || !starts_with_name(text.substr(1), name)) {
    return 0;
  }
  int depth = 0;
  for (std::size_t at = 0; at < text.size() - 1; at = next_candidate(text, at, name.front())) {
    const std::string_view rest = text.substr(at + 1);
    const bool closes = rest.front() == '/';
    if (rest.front() == '!' || rest.front() == '?') {
      at = text.find(rest.starts_with("!--") ? "-->" : rest.front() == '!' ? "]]>" : "?>", at + 2);
    } else if (starts_with_name(rest.substr(closes ? 1 : 0), name) &&
               (at = end_of_tag(text, at)) < text.size()) {
      depth += closes ? -1 : text[at - 1] == '/' ? 0 : 1;
      if (depth == 0) {
        return at + 1;
      }
    }
  }
  return 0;
}

/// expat reads all that stands outside the records. A record that directly follows another is cut out without
/// expat, and is checked by the parser that gets it.
class XmlSplitter final : public Splitter, XmlScanner::Listener {
 public:
  XmlSplitter(const FeedText& text, const Layout& layout)
      : text_(text),
        path_(layout.record_path),
        least_depth_(layout.record_depth),
        window_(text),
        scanner_(text, *this) {
    for (const std::string& name : path_) {
      seed_ = hash_of(name, seed_);
      end_tag_ = "</" + name + ">";
    }
  }

 private:
  struct Span {
    std::int64_t begin = 0;
    std::int64_t end = 0;
    ChunkContext context{};
  };

  void fill(Chunk& chunk) override {
    while (!chunk.is_full() && !(found_.empty() && finished_)) {
      if (found_.empty()) {
        if (!cut_sibling(chunk)) {
          scan_to_end_of_record();
        }
      } else if (take(found_.front(), chunk)) {
        found_.pop_front();
      } else {
        return;
      }
    }
  }

  /// Adds the record to the chunk. Returns false when it cannot share one with the records before it.
  bool take(const Span& span, Chunk& chunk) {
    if (chunk.records.empty()) {
      chunk.context = span.context;
    } else if (chunk.context.seed != span.context.seed) {
      return false;
    }
    const std::string_view bytes = window_.view(span.begin, span.end);
    self_closing_ = bytes.ends_with("/>");
    chunk.add(bytes, window_.line_at(span.begin), span.begin);
    return true;
  }

  /// Cuts out the next record, if the last one is directly followed by a whole element of the same name.
  bool cut_sibling(Chunk& chunk) {
    if (!between_records_ || !scanner_.is_at_tag_end() || open_.empty()) {
      return false;
    }
    const std::string_view ahead = window_.view(scanner_.position(), window_.end());
    const std::size_t blank = std::min(ahead.find_first_not_of(" \t\r\n"), ahead.size());
    const std::size_t size = size_of_element(ahead.substr(blank), record_name_);
    if (size == 0 || size > max_record_size) {
      return false;
    }
    current_.begin = scanner_.position() + static_cast<std::int64_t>(blank);
    scanner_.skip(blank + size);
    current_.end = scanner_.position();
    ++envelope_.records;
    return take(current_, chunk);
  }

  /// Gives expat the text up to where a record is likely to end, so that it then has nothing pending.
  void scan_to_end_of_record() {
    const std::string_view ahead = window_.view(scanner_.position(), window_.end());
    const std::string_view closer = self_closing_ ? std::string_view("/>") : end_tag_;
    // expat reads an unfinished comment or tag anew at each call, so the steps grow with what is pending.
    const auto pending = static_cast<std::size_t>(scanner_.position() - scanner_.last_tag_end());
    const std::string_view searched =
        ahead.substr(pending > window_size / 64 ? std::min(pending, ahead.size()) : 0);
    const auto* found =
        static_cast<const char*>(::memmem(searched.data(), searched.size(), closer.data(), closer.size()));
    if (found != nullptr) {
      scanner_.scan({ahead.data(), found + closer.size()});
    } else if (!ahead.empty()) {
      scanner_.scan(ahead);
    } else {
      read_next_block();
    }
  }

  void read_next_block() {
    const std::int64_t keep = in_record() ? current_.begin : scanner_.last_tag_end();
    text_.check_record_size(keep, scanner_.position());
    if (!window_.advance(keep)) {
      scanner_.finish();
      finished_ = true;
    }
  }

  bool in_record() const { return record_depth_ != 0; }

  /// Letter case aside, so that a `<Product>` among the `<product>`s is not lost without a word.
  bool is_at_record() const {
    return !path_.empty() && open_.size() >= std::max(path_.size(), least_depth_) &&
           std::equal(path_.rbegin(), path_.rend(), open_.rbegin(), [](const auto& step, const auto& name) {
             return step == name || (step.size() == name.size() && ascii_lower(step) == ascii_lower(name));
           });
  }

  void on_open(std::string_view name, std::span<const char* const> attributes, std::size_t depth,
               std::int64_t begin) override {
    between_records_ = false;
    if (in_record()) {
      return;
    }
    open_.emplace_back(name);
    if (!is_at_record()) {
      current_.context.names.notice(attributes);
      note_opening(attributes);
      return;
    }
    ++envelope_.records;
    text_begin_.reset();
    record_depth_ = depth;
    current_.begin = begin;
    record_name_ = name;
    ChunkContext& context = current_.context;
    context.depth = depth;
    context.has_dtd = scanner_.has_dtd();
    context.seed = hash_of(context.names.prefix(), seed_ + 2 * depth + (context.has_dtd ? 1 : 0));
  }

  void on_close(std::size_t depth, std::int64_t end) override {
    between_records_ = depth == record_depth_;
    if (between_records_) {
      text_.check_record_size(current_.begin, end);
      current_.end = end;
      found_.push_back(current_);
      record_depth_ = 0;
    }
    if (const auto begin = std::exchange(text_begin_, std::nullopt)) {
      const std::string_view rest = window_.view(*begin, end);
      envelope_.add_value(open_path(), without_cdata(rest.substr(0, rest.rfind('<'))));
    }
    if (!in_record()) {
      open_.pop_back();
    }
  }

  std::string open_path() const {
    const auto steps = std::span(open_).first(std::min<std::size_t>(open_.size(), 8));
    return std::string(shortened(fmt::format("{}", fmt::join(steps, "/")), max_name_size));
  }

  /// Notes an element that opens outside the records.
  void note_opening(std::span<const char* const> attributes) {
    const std::string path = open_path();
    envelope_.add_group(path);
    bool is_next = false;
    std::string_view address;
    for (std::size_t at = 0; at < attributes.size(); at += 2) {
      // Atom says what a link is for in its `rel`, as in `<link rel="next">`.
      const bool is_relation = std::string_view(attributes[at]) == "rel";
      envelope_.add_value(fmt::format("{}/{}", path, attributes[is_relation ? at + 1 : at]),
                          attributes[at + 1]);
      is_next = is_next || (is_relation && std::string_view(attributes[at + 1]) == "next");
      address = std::string_view(attributes[at]) == "href" ? attributes[at + 1] : address;
    }
    envelope_.next_page = is_next ? address : envelope_.next_page;
    text_begin_ = scanner_.last_tag_end();
  }

  const FeedText& text_;
  const std::vector<std::string>& path_;
  std::size_t least_depth_;
  Hash seed_ = 0;
  std::string end_tag_ = "</>";
  TextWindow window_;
  XmlScanner scanner_;
  std::string record_name_;        ///< As the last record spells it.
  std::vector<std::string> open_;  ///< The open elements, down to a record.
  std::size_t record_depth_ = 0;   ///< Of the open record.
  bool between_records_ = false;
  bool self_closing_ = false;
  bool finished_ = false;
  Span current_;
  std::deque<Span> found_;

  std::optional<std::int64_t> text_begin_;  ///< Of an element outside the records, until it gets a child.
};

}  // namespace

std::unique_ptr<Splitter> open_xml_splitter(const FeedText& text, const Layout& layout) {
  return std::make_unique<XmlSplitter>(text, layout);
}

}  // namespace pricefeed
