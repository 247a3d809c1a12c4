#include <span>

#include "feed/read/formats.hpp"
#include "feed/read/json/json_flattener.hpp"
#include "feed/read/json/json_scanner.hpp"
#include "feed/read/source_field.hpp"
#include "feed/read/variants.hpp"

namespace pricefeed {
namespace {

class JsonParser final : public Parser {
 public:
  JsonParser(const FeedText& text, const Layout& layout, const Selection& selection)
      : text_(text),
        layout_(layout),
        selection_(selection),
        finder_(selection.sources, selection.country, selection.ignored),
        flattener_(selection.country) {
    record_.values.resize(selection.sources.size());
    variant_.values.resize(selection.sources.size());
    variant_.product = &record_;
  }

  std::size_t parse(const Chunk& chunk, const RawRecord& raw) override {
    offset_ = raw.offset;
    record_.line = variant_.line = raw.line;
    flatten(chunk.bytes_of(raw), layout_.variant_path.empty() ? "" : layout_.variant_path.front());
    if (layout_.seeks_variants && !has_price(record_, selection_)) {
      seek_variants(chunk.bytes_of(raw));
    }
    check_inherited_size(record_, flattener_.variants());
    return std::max<std::size_t>(flattener_.variants(), 1);
  }

  const Record& record(std::size_t number) override {
    if (flattener_.variants() == 0) {
      return record_;
    }
    fill_values(variant_, groups_[current_ = number + 1]);
    return variant_;
  }

  void for_each_field(const VisitField& visit) override {
    if (current_ == 0) {
      for (const Leaf& leaf : flattener_.leaves()) {
        leaf.variant == 0 ? visit(leaf.name, leaf.text) : visit(variant_path_ + "." + leaf.name, leaf.text);
      }
      return;
    }
    for (const Leaf* leaf : groups_[current_]) {
      visit(leaf->name, leaf->text);
    }
    const std::span shared(groups_.front());
    for (const Leaf* leaf : shared.first(std::min(shared.size(), most_product_fields))) {
      visit(leaf->name, shortened(leaf->text, most_of_product_value));
    }
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> names = finder_.names();
    // The names of pairs, such as `meta[active]`, are data.
    std::erase_if(names, [](const std::string& name) { return name.ends_with(']'); });
    return names;
  }

 private:
  using Leaf = JsonFlattener::Leaf;

  /// Flattens the record again if one of its keys holds variants that have a price.
  void seek_variants(std::string_view bytes) {
    std::vector<NamePattern> prices;
    for (const std::size_t source : selection_.price_sources) {
      prices.emplace_back(selection_.sources[source], selection_.country);
    }
    for (const Leaf& leaf : flattener_.leaves()) {
      const std::size_t dot = leaf.name.find('.');
      const auto names_it = [&](const NamePattern& price) {
        return price.matches(name_key(leaf.name.substr(dot + 1)));
      };
      if (dot != std::string::npos && is_variant_name(leaf.name.substr(0, dot)) &&
          std::ranges::any_of(prices, names_it)) {
        return flatten(bytes, leaf.name.substr(0, dot));
      }
    }
  }

  void flatten(std::string_view bytes, std::string variant_path) {
    variant_path_ = std::move(variant_path);
    if (const auto fault = flattener_.flatten(bytes, variant_path_)) {
      refuse_json(text_, offset_ + fault->offset, fault->words);
    }
    current_ = 0;
    groups_.resize(1);
    groups_.front().clear();
    groups_.resize(flattener_.variants() + 1);
    for (const Leaf& leaf : flattener_.leaves()) {
      groups_[leaf.variant].push_back(&leaf);
    }
    fill_values(record_, groups_.front());
  }

  void fill_values(Record& record, const std::vector<const Leaf*>& leaves) {
    record.clear_values();
    for (const Leaf* leaf : leaves) {
      for (const std::size_t source : finder_.wanting(leaf->name)) {
        record.add(source, leaf->text);
        if (leaf->is_literal || leaf->is_error) {
          (leaf->is_error ? record.errors : record.literals).push_back(leaf->text.data());
        }
      }
    }
    std::ranges::sort(record.literals);
  }

  const FeedText& text_;
  const Layout& layout_;
  const Selection& selection_;
  SourceFinder finder_;
  JsonFlattener flattener_;
  std::string variant_path_;
  Record record_;
  Record variant_;
  std::vector<std::vector<const Leaf*>> groups_{1};  ///< The record's own leaves, and then each variant's.
  std::size_t current_ = 0;                          ///< The group that `record` returned.
  std::int64_t offset_ = 0;                          ///< Of the record in the feed.
};

}  // namespace

std::unique_ptr<Parser> open_json_parser(const FeedText& text, const Layout& layout,
                                         const Selection& selection) {
  return std::make_unique<JsonParser>(text, layout, selection);
}

}  // namespace pricefeed
