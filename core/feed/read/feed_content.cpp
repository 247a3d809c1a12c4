#include "feed/read/feed_content.hpp"

#include <algorithm>

#include "base/text/wording.hpp"
#include "feed/read/formats.hpp"
#include "feed/unpack/bundle.hpp"

namespace pricefeed {

namespace {

std::string names_of(std::span<const Part> sheets) {
  std::vector<std::string> names;
  std::ranges::transform(sheets, std::back_inserter(names),
                         [](const Part& sheet) { return '"' + sheet.sheet + '"'; });
  return listed(names);
}

/// Higher for a sheet that is more like a feed. A hidden one may hold old or purchase prices, and is the
/// least.
std::tuple<bool, int, bool> merit_of(const File& file, const Part& sheet,
                                     const FindEssentials& find_essentials) {
  try {
    const FeedText text(file, "UTF-8", sheet);
    const Layout layout = detect_sheet_layout(text, find_essentials);
    Chunk chunk;
    return {!sheet.is_hidden, find_essentials(layout.fields, layout.format).rank(),
            Splitter::open(text, layout)->next(chunk)};
  } catch (const Refusal&) {
    return {!sheet.is_hidden, -1, false};
  }
}

/// The sheets of one workbook that are the feed: all whose names fit `pattern`, or else the one visible sheet
/// that has an id, a price and rows. Throws a Refusal when that is unclear.
std::vector<Part> choose_sheets(const File& file, std::span<const Part> sheets, const std::string& pattern,
                                const FindEssentials& find_essentials) {
  std::vector<Part> chosen;
  if (!pattern.empty()) {
    std::ranges::copy_if(sheets, std::back_inserter(chosen), [&](const Part& sheet) {
      return fits_pattern(sheet.sheet, trim(pattern)) &&
             (!sheet.is_hidden || pattern.find('*') == std::string::npos);
    });
    if (chosen.empty()) {
      throw Refusal(Code::sheet_unclear, fmt::format("The workbook has no sheet \"{}\". Its sheets are {}.",
                                                     printable(pattern), names_of(sheets)));
    }
    return chosen;
  }
  std::tuple best{false, -2, false};
  for (const Part& sheet : sheets) {
    if (const auto merit = merit_of(file, sheet, find_essentials); merit >= best) {
      chosen.resize(std::exchange(best, merit) == merit ? chosen.size() : 0);
      chosen.push_back(sheet);
    }
  }
  if (chosen.size() > 1 && std::get<int>(best) == IdAndPriceNames{true, true}.rank() && std::get<2>(best)) {
    auto refusal =
        Refusal::with_fix(Code::sheet_unclear, "Several sheets could be the feed: {}.", names_of(chosen));
    refusal.reason.hint =
        R"(Or set sheet under [feed] to the name of one, or to "*" for all visible sheets.)";
    throw Refusal(refusal);
  }
  return {chosen.front()};
}

class SectionsSplitter final : public Splitter {
 public:
  explicit SectionsSplitter(const FeedContent& content) : sections_(content.sections()) {}

  std::vector<PartEnding> take_endings() override { return std::move(endings_); }

 private:
  void fill(Chunk& chunk) override {
    for (; part_ < sections_.size(); ++part_, current_.reset()) {
      const FeedContent::Section& section = sections_[chunk.part = part_];
      const bool has_records = within_part(section.name, [&] {
        if (!current_) {
          current_ = Splitter::open(section.text, *section.layout);
        }
        return current_->next(chunk);
      });
      if (has_records) {
        return;
      }
      PartEnding& ending = endings_.emplace_back(std::move(current_->take_endings().front()));
      if (section.layout->is_sheet) {  // Such as "USD" or "Net prices".
        ending.envelope.add_value("the name", section.name);
      } else if (section.text.head(1).empty()) {
        ending.is_mid_line = true;  // It is cut off at its very start.
      }
    }
  }

  const std::deque<FeedContent::Section>& sections_;
  std::size_t part_ = 0;
  std::unique_ptr<Splitter> current_;
  std::vector<PartEnding> endings_;
};

class SectionsParser final : public Parser {
 public:
  SectionsParser(const FeedContent& content, const Selection& selection)
      : content_(content), selection_(selection) {
    if (const Layout& layout = content.layout(); layout.format == Format::csv) {
      names_.insert(layout.fields.begin(), layout.fields.end());
      names_.erase("");
    }
  }

  std::size_t parse(const Chunk& chunk, const RawRecord& raw) override {
    const FeedContent::Section& section = content_.sections()[chunk.part];
    return within_part(section.name, [&] {
      if (section_ != &section) {
        std::ranges::move(current_ ? current_->names() : std::vector<std::string>(),
                          std::inserter(names_, names_.end()));
        current_ = Parser::open(section.text, *section.layout, selection_);
        section_ = &section;
      }
      return current_->parse(chunk, raw);
    });
  }

  const Record& record(std::size_t number) override { return current_->record(number); }
  void for_each_field(const VisitField& visit) override { current_->for_each_field(visit); }

  std::vector<std::string> names() const override {
    std::vector<std::string> all;
    std::ranges::set_union(names_, current_ ? current_->names() : std::vector<std::string>(),
                           std::back_inserter(all));
    return all;
  }

 private:
  const FeedContent& content_;
  const Selection& selection_;
  const FeedContent::Section* section_ = nullptr;
  std::unique_ptr<Parser> current_;
  std::set<std::string> names_;  ///< Of the sections before the current one.
};

}  // namespace

FeedContent::FeedContent(const File& file, const std::string& http_charset, const ReadOptions& options,
                         const FindEssentials& find_essentials) {
  const Bundle bundle = Bundle::of(file, http_charset);
  is_paged_ = bundle.is_paged;
  date_ = bundle.date;
  for (auto part = bundle.parts.begin(); part != bundle.parts.end();) {
    const auto end = std::find_if(part + 1, bundle.parts.end(), [&](const Part& next) {
      return part->sheet.empty() || next.sheet.empty() || next.name != part->name;
    });
    const std::vector<Part> chosen = part->sheet.empty() ? std::vector{*part} : within_part(part->name, [&] {
      return choose_sheets(file, {part, end}, options.sheet, find_essentials);
    });
    for (; part != end; ++part) {
      if (std::ranges::count(chosen, part->sheet, &Part::sheet) > 0) {
        add_section(file, *part, options, find_essentials);
      } else if (!part->is_hidden && part->size > 0) {
        other_sheets_.push_back(part->sheet);
      }
    }
  }
}

void FeedContent::add_section(const File& file, const Part& part, const ReadOptions& options,
                              const FindEssentials& find_essentials) {
  const std::string name =
      part.sheet.empty() ? part.name
                         : fmt::format("{}{}sheet {}", part.name, part.name.empty() ? "" : ", ", part.sheet);
  size_ += part.size;
  within_part(name, [&] {
    Section& section = sections_.emplace_back(
        Section{name, FeedText(file, part.sheet.empty() ? options.encoding : "UTF-8", part), nullptr});
    // A last page with one record could seem to be laid out otherwise.
    if (is_paged_ && layout_.format != Format::csv && !sections_.front().layout->fields.empty()) {
      section.layout = sections_.front().layout;
      return;
    }
    section.layout = std::make_shared<const Layout>(
        part.sheet.empty() ? detect_layout(section.text, options, find_essentials)
                           : detect_sheet_layout(section.text, find_essentials));
    merge_layout(section);
  });
}

void FeedContent::merge_layout(const Section& section) {
  const Layout& layout = *section.layout;
  if (layout_.fields.empty()) {
    layout_ = layout;
    known_fields_.insert(layout.fields.begin(), layout.fields.end());
  } else if (!layout.fields.empty()) {
    if (layout.format != layout_.format) {
      throw Refusal::with_fix(Code::parts_differ, "It has another format than the parts before it.");
    }
    std::ranges::copy_if(layout.fields, std::back_inserter(layout_.fields), [&](const std::string& field) {
      return known_fields_.size() < 5000 && known_fields_.insert(field).second;
    });
  }
}

std::unique_ptr<Splitter> FeedContent::splitter() const {
  return is_one_plain_file() ? Splitter::open(sections_[0].text, layout_)
                             : std::make_unique<SectionsSplitter>(*this);
}

std::unique_ptr<Parser> FeedContent::parser(const Selection& selection) const {
  return is_one_plain_file() ? Parser::open(sections_[0].text, layout_, selection)
                             : std::make_unique<SectionsParser>(*this, selection);
}

}  // namespace pricefeed
