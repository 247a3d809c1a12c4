// Any bytes as a feed: through the readers, and on through `check` and `explain`. In this build the readers'
// windows and limits are tiny; see core/feed/read/limits.hpp.

#include <algorithm>
#include <map>

#include "feed/read/reader.hpp"
#include "feed/unpack/unpack.hpp"
#include "fuzz.hpp"
#include "model/offer_columns.hpp"
#include "operate/inspect/source_records.hpp"
#include "operate/onboard/check.hpp"

namespace pricefeed::fuzz {
namespace {

IdAndPriceNames plain_names(std::span<const std::string> names, Format /*format*/) {
  return {std::ranges::count(names, "id") > 0, std::ranges::count(names, "price") > 0};
}

struct Pass {
  std::int64_t records = 0;
  bool is_whole = false;
};

using ValuesByHash = std::map<Hash, std::string>;

void check_values(const Record& record, Hash hash, ValuesByHash& known) {
  std::string all;
  for (const auto& of_source : record.values) {
    for (const std::string_view value : of_source) {
      require(find_invalid_utf8(value) == std::string::npos, "values are UTF-8");
      all.append(value).push_back('\xFE');
    }
    all.push_back('\xFF');
  }
  require(known.try_emplace(hash, all).first->second == all, "a hash stands for its values");
}

/// Parses every `step`th raw record, and passes over the others as an import does with those that it knows.
Pass read(const FeedText& text, const Layout& layout, std::int64_t step, ValuesByHash& known) {
  Pass pass;
  const Selection selection{.sources = {"id", "price", "title"}, .price_sources = {1}};
  try {
    const auto splitter = Splitter::open(text, layout);
    const auto parser = Parser::open(text, layout, selection);
    for (Chunk chunk; splitter->next(chunk);) {
      for (const RawRecord& raw : chunk.records) {
        const std::size_t count = ++pass.records % step == 0 ? parser->parse(chunk, raw) : 0;
        for (std::size_t number = 0; number < count; ++number) {
          check_values(parser->record(number), chunk.hash_of(raw) + number, known);
          parser->for_each_field([](std::string_view name, std::string_view value) {
            require(
                find_invalid_utf8(name) == std::string::npos && find_invalid_utf8(value) == std::string::npos,
                "fields are UTF-8");
          });
        }
      }
    }
    pass.is_whole = true;
  } catch (const Refusal&) {
    pass.is_whole = false;
  }
  return pass;
}

/// Whether the feed has records with an id and a price.
bool check_readers(const File& file) {
  try {
    const FeedText text(file, "", "");
    const Layout layout = detect_layout(text, {}, plain_names);
    ValuesByHash known;
    const Pass all = read(text, layout, 1, known);
    if (all.is_whole) {
      const Pass some = read(text, layout, 2, known);
      require(some.is_whole && some.records == all.records,
              "passing over records changes none of the others");
    }
    return all.records > 0 && plain_names(layout.fields, layout.format).complete();
  } catch (const Refusal& refusal) {
    require(!refusal.reason.what.empty(), "a refusal says why");
    return false;
  }
}

void check_commands(const File& file) {
  static const ShopSettings shop = default_site_settings().defaults;
  static Store store("", Store::Access::read);
  const Check check = check_feed(store, shop, {}, file.duplicate());
  require(check.report.outcome != Outcome::failed, "no file makes an import fail");
  const auto is_utf8 = [](const Offer& offer) {
    return std::ranges::all_of(
        cells_of(offer), [](const Cell& cell) { return find_invalid_utf8(cell.value) == std::string::npos; });
  };
  require(std::ranges::all_of(check.first_offers, is_utf8), "offers are UTF-8");
  if (check.layout && !check.first_offers.empty() && !is_packed(file)) {
    require(!find_in_file({store, shop, file, "", {}}, {{check.first_offers.front().id}}).empty(),
            "explain finds what check shows");
  }
}

/// The commands cost many times what the readers do, so they get a share of the inputs, chosen by content.
void check(std::string_view bytes) {
  const File file = File::in_memory(bytes);
  if (hash_of(bytes) % (check_readers(file) ? 8 : 64) == 0) {
    check_commands(file);
  }
}

}  // namespace
}  // namespace pricefeed::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  pricefeed::fuzz::check(pricefeed::fuzz::text_of(data, size));
  return 0;
}
