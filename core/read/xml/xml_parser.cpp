#include <algorithm>
#include <optional>

#include "read/formats.hpp"
#include "read/variants.hpp"
#include "read/xml/plain_xml.hpp"
#include "read/xml/xml_scanner.hpp"
#include "read/xml/xml_values.hpp"

namespace pricefeed {
namespace {

/// expat checks each record that is not plain, because pugixml accepts much that is not well-formed.
class XmlParser final : public Parser, XmlScanner::Listener {
 public:
  XmlParser(const FeedText& text, const Layout& layout, const Selection& selection)
      : text_(text), layout_(layout), selection_(selection), values_(selection, layout.variant_path) {
    variant_.product = &record_;
  }

  std::size_t parse(const Chunk& chunk, const RawRecord& raw) override {
    bytes_ = chunk.bytes_of(raw);
    record_.line = variant_.line = raw.line;
    counted_to_ = 0;
    const bool is_plain = is_plain_xml(bytes_, max_depth - chunk.context.depth);
    if (!is_plain) {
      check(chunk.context, raw.offset);
    }
    if (!values_.extract(bytes_, chunk.context.names, record_)) {
      if (is_plain) {
        check(chunk.context, raw.offset);
      }
      throw std::runtime_error(fmt::format("pugixml cannot read the record at line {}", raw.line));
    }
    if (layout_.seeks_variants && !has_price(record_, selection_)) {
      values_.seek_variants(selection_);
    }
    check_inherited_size(record_, values_.variant_count());
    return std::max<std::size_t>(values_.variant_count(), 1);
  }

  const Record& record(std::size_t number) override {
    if (values_.variant_count() == 0) {
      return record_;
    }
    const std::size_t start =
        std::clamp(values_.extract_variant(number, variant_), counted_to_, bytes_.size());
    variant_.line +=
        std::count(bytes_.begin() + std::exchange(counted_to_, start), bytes_.begin() + start, '\n');
    return variant_;
  }

  void for_each_field(const VisitField& visit) override { values_.for_each_field(visit); }
  std::vector<std::string> names() const override { return values_.names(); }

 private:
  void check(const ChunkContext& context, std::int64_t offset) {
    if (std::exchange(checked_seed_, context.seed) != context.seed || !checker_) {
      checker_.emplace(text_, static_cast<Listener&>(*this));
      checker_->pretend_ancestors(std::max<std::size_t>(context.depth - 1, 1), context.has_dtd);
    }
    checker_->check_element(bytes_, offset);
  }

  const FeedText& text_;
  const Layout& layout_;
  const Selection& selection_;
  std::optional<XmlScanner> checker_;
  Hash checked_seed_ = 0;
  XmlValues values_;
  std::string_view bytes_;
  std::size_t counted_to_ = 0;  ///< The bytes whose line feeds are in the variant's line.
  Record record_;
  Record variant_;
};

}  // namespace

std::unique_ptr<Parser> open_xml_parser(const FeedText& text, const Layout& layout,
                                        const Selection& selection) {
  return std::make_unique<XmlParser>(text, layout, selection);
}

}  // namespace pricefeed
