#include "read/xml_reader.hpp"

#include <cstring>
#include <deque>
#include <optional>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "model/text.hpp"
#include "read/limits.hpp"
#include "read/text_window.hpp"
#include "read/variants.hpp"
#include "read/xml_scanner.hpp"
#include "read/xml_values.hpp"

namespace pricefeed {
namespace {

std::string_view without_cdata(std::string_view text) {
  constexpr std::string_view opener = "<![CDATA[";
  text = trim(text);
  return text.starts_with(opener) ? text.substr(opener.size(), text.find("]]>") - opener.size()) : text;
}

/// The scanner is fed up to where the next record is guessed to end. Right after a record it has nothing
/// pending, and if the bytes up to the next guess are a known record, it need never see them: they were
/// well-formed before, under the same ancestors. A wrong guess only gives a hash that is not known.
class XmlReader final : public Reader, XmlScanner::Listener {
 public:
  XmlReader(const FeedText& text, const Layout& layout, const Selection& selection)
      : text_(text),
        layout_(layout),
        selection_(selection),
        path_(layout.record_path),
        least_depth_(layout.record_depth),
        seed_(selection.seed),
        window_(text),
        scanner_(text, *this),
        values_(selection, layout.variant_path) {
    for (const std::string& name : path_) {
      seed_ = hash_of(name, seed_);
      end_tag_ = "</" + name + ">";
    }
  }

  const Record* next(const PassOver& pass_over) override {
    for (;;) {
      if (const Record* variant = next_variant(pass_over)) {
        return variant;
      }
      if (!found_.empty()) {
        const Span span = std::move(found_.front());
        found_.pop_front();
        const std::string_view bytes = window_.view(span.begin, span.end);
        self_closing_ = bytes.ends_with("/>");
        record_.line = window_.line_at(span.begin);
        record_.hash = hash_of(bytes, span.seed);
        if (!pass_over(record_.hash, record_.line)) {
          values_.extract(bytes, span.names, record_);
          if (layout_.seeks_variants && !has_price(record_, selection_)) {
            values_.seek_variants(selection_);
          }
          if (values_.variant_count() == 0) {
            return &record_;
          }
          check_inherited_size(record_, values_.variant_count());
          variants_left_ = values_.variant_count();
          product_begin_ = span.begin;
        }
        continue;
      }
      if (finished_) {
        return nullptr;
      }
      step(pass_over);
    }
  }

  void for_each_field(const VisitField& visit) override { values_.for_each_field(visit); }
  std::vector<std::string> names() const override { return values_.names(); }

 private:
  struct Span {
    std::int64_t begin = 0;
    std::int64_t end = 0;
    XmlNames names{};
    Hash seed = 0;
  };

  const Record* next_variant(const PassOver& pass_over) {
    while (variants_left_ > 0) {
      const std::size_t number = values_.variant_count() - variants_left_--;
      variant_.line = window_.line_at(product_begin_ + values_.extract_variant(number, variant_));
      variant_.hash = hash_of(std::to_string(number), record_.hash);
      variant_.product = &record_;
      if (!pass_over(variant_.hash, variant_.line)) {
        return &variant_;
      }
    }
    return nullptr;
  }

  void step(const PassOver& pass_over) {
    const std::string_view ahead = window_.view(scanner_.position(), window_.end());
    const std::string_view closer = self_closing_ ? std::string_view("/>") : end_tag_;
    // expat reads an unfinished comment or tag anew at each call, so the steps grow with what is pending.
    const auto pending = static_cast<std::size_t>(scanner_.position() - scanner_.last_tag_end());
    const std::string_view searched =
        ahead.substr(pending > window_size / 64 ? std::min(pending, ahead.size()) : 0);
    const auto* found =
        static_cast<const char*>(::memmem(searched.data(), searched.size(), closer.data(), closer.size()));
    if (found == nullptr) {
      scan_to_next_block(ahead);
      return;
    }
    const std::string_view guess(ahead.data(), found + closer.size());
    if (between_records_ && scanner_.is_at_tag_end()) {
      const std::size_t blank = guess.find_first_not_of(" \t\r\n");
      const std::int64_t begin = scanner_.position() + static_cast<std::int64_t>(blank);
      if (pass_over(hash_of(guess.substr(blank), current_.seed), window_.line_at(begin))) {
        scanner_.skip(guess.size());
        ++envelope_.records;
        return;
      }
    }
    scanner_.scan(guess);
  }

  void scan_to_next_block(std::string_view ahead) {
    if (!ahead.empty()) {
      scanner_.scan(ahead);
      return;
    }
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
      current_.names.notice(attributes);
      note_opening(attributes);
      return;
    }
    ++envelope_.records;
    text_begin_.reset();
    record_depth_ = depth;
    current_.begin = begin;
    current_.seed = hash_of(current_.names.prefix(), seed_ + 2 * depth + (scanner_.has_doctype() ? 1 : 0));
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

  /// For an element outside the records.
  void note_opening(std::span<const char* const> attributes) {
    const std::string path = open_path();
    envelope_.add_group(path);
    for (std::size_t at = 0; at < attributes.size(); at += 2) {
      // Atom says what a link is for in its `rel`, as in `<link rel="next">`.
      const bool is_relation = std::string_view(attributes[at]) == "rel";
      envelope_.add_value(fmt::format("{}/{}", path, attributes[is_relation ? at + 1 : at]),
                          attributes[at + 1]);
    }
    text_begin_ = scanner_.last_tag_end();
  }

  const FeedText& text_;
  const Layout& layout_;
  const Selection& selection_;
  const std::vector<std::string>& path_;
  std::size_t least_depth_;
  Hash seed_;
  std::string end_tag_ = "</>";
  TextWindow window_;
  XmlScanner scanner_;
  XmlValues values_;
  std::vector<std::string> open_;  ///< The open elements, down to a record.
  std::size_t record_depth_ = 0;   ///< Of the open record.
  bool between_records_ = false;
  bool self_closing_ = false;
  bool finished_ = false;
  Span current_;
  std::deque<Span> found_;
  Record record_;
  Record variant_;
  std::size_t variants_left_ = 0;  ///< Of the product in `record_`.
  std::int64_t product_begin_ = 0;
  std::optional<std::int64_t> text_begin_;  ///< Of an element outside the records, until it gets a child.
};

}  // namespace

std::unique_ptr<Reader> open_xml_reader(const FeedText& text, const Layout& layout,
                                        const Selection& selection) {
  return std::make_unique<XmlReader>(text, layout, selection);
}

}  // namespace pricefeed
