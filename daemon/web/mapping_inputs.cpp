#include <algorithm>

#include <fmt/core.h>

#include "feed/mapping/field.hpp"
#include "feed/read/source_field.hpp"
#include "web/form_words.hpp"
#include "web/mapping_form.hpp"

namespace pricefeed::web {

namespace {

/// The values of a drop-down, each with its words.
using Choices = std::vector<std::pair<std::string, std::string>>;

/// What the partial `select` takes. A value that is not among the choices becomes one, so that it is not
/// lost.
PageData select_of(const MappingForm& form, const std::string& name, std::string_view label,
                   Choices choices) {
  const std::string chosen = form[name];
  if (!chosen.empty() && std::ranges::count(choices, chosen, &Choices::value_type::first) == 0) {
    choices.emplace_back(chosen, chosen);
  }
  return PageData().text("name", name).text("label", label).list("options", choices, [&](const auto& choice) {
    return PageData()
        .text("value", choice.first)
        .text("words", choice.second)
        .flag("is_chosen", choice.first == chosen);
  });
}

PageData input_of(const MappingForm& form, const std::string& name, std::string_view label,
                  std::string_view hint) {
  return PageData().text("name", name).text("label", label).text("value", form[name]).text("hint", hint);
}

Choices sources_of(const Check& survey, std::string_view prefix) {
  Choices sources;
  for (const SourceField& field : survey.fields) {
    sources.emplace_back(fmt::format("{}{}", prefix, field.name),
                         fmt::format("{}: {}", printable(field.name, 60),
                                     field.sample.empty() ? "(empty)" : printable(field.sample, 40)));
  }
  return sources;
}

std::string origin_in(const Setting& table, const std::string& key) {
  const Setting* setting = setting_at(table, key);
  return setting == nullptr ? "" : setting->file->is_console ? setting->origin() : "the shop's file";
}

PageData field_inputs(const MappingForm& form, const std::string& key, const Check& survey,
                      const Setting& table) {
  const std::string field = field_of(key);
  const std::string origin = origin_in(table, key);
  const Setting* rule = setting_at(table, key);
  const bool is_recognised =
      (rule == nullptr || rule->find("as_recognised") != nullptr) && survey.sources.contains(field);
  const auto read = std::ranges::find_if(survey.fields, [&](const SourceField& source) {
    return is_recognised && name_key(source.name) == name_key(survey.sources.at(field).front());
  });
  const bool is_in_toml = !form[key + ":toml"].empty();
  const bool has_plan =
      std::ranges::any_of(survey.fields, [](const SourceField& source) { return !source.mapped_to.empty(); });
  Choices sources = sources_of(survey, "");
  sources.emplace(sources.begin(), "",
                  is_in_toml ? "By the rule in TOML below"
                  : is_recognised
                      ? fmt::format("{}{} (recognised)",
                                    joined(survey.sources.at(field), ", else ",
                                           [](const std::string& one) { return printable(one, 60); }),
                                    read != survey.fields.end() && !read->sample.empty()
                                        ? ": " + printable(read->sample, 40)
                                        : "")
                  : origin.empty() && has_plan ? "Not found in the feed"
                                               : "As it is recognised");
  sources.emplace_back(MappingForm::no_source, "Nothing");
  const auto proposal =
      std::ranges::find(survey.proposals, field, [](const FieldProposal& one) { return name_of(one.field); });

  const auto input = [&](std::string_view part, std::string_view hint = "") {
    return input_of(form, fmt::format("{}:{}", key, part), label_of(part), hint);
  };
  const PageList inputs{input("format", "%d.%m.%Y"),
                        input("regex", R"((\d+) days)"),
                        input("explode", ","),
                        input("implode", " > "),
                        input("multiply", "0.01"),
                        input("round", "2"),
                        input("default"),
                        input("value"),
                        input("unmapped")};
  const bool has_rule = form.has_conversion(key);
  constexpr auto usual =
      std::to_array<std::string_view>({"id", "title", "brand", "gtin", "mpn", "price", "currency", "shipping",
                                       "availability", "stock", "url", "image", "category"});

  PageData data;
  data.text("key", key).text("field", field).text("origin", origin).flag("has_rule", has_rule);
  data.flag("is_rare", !has_rule && !is_recognised && origin.empty() && form[key + ":from"].empty() &&
                           std::ranges::count(usual, field) == 0);
  data.text("proposal", proposal != survey.proposals.end()
                            ? fmt::format("\"{}\" may fit{}{}", printable(proposal->source),
                                          proposal->remark.empty() ? "" : ": ", proposal->remark)
                            : "");
  data.section("from", select_of(form, key + ":from", "The source of " + field, sources))
      .list("inputs", inputs);
  data.section("type", select_of(form, key + ":type", "Type",
                                 {{"", "As it comes"},
                                  {"string", "Text"},
                                  {"int", "Whole number"},
                                  {"bool", "Yes or no"},
                                  {"date", "Date"},
                                  {"datetime", "Date and time"}}));
  return data.text("map", form[key + ":map"]).text("toml", form[key + ":toml"]);
}

/// The conditions in the shop's file, to which the console can only add.
std::vector<std::string> items_in_file(const Setting& table, std::string_view key) {
  std::vector<std::string> items;
  const Setting* list = table.find(key);
  for (const Setting& item : list != nullptr ? list->as_list() : std::span<const Setting>()) {
    if (!item.file->is_console) {
      items.push_back(item.to_toml());
    }
  }
  return items;
}

/// The rows that say something, and an empty one for the next.
PageList condition_inputs(const MappingForm& form, const std::string& key, const Check& survey) {
  Choices subjects = sources_of(survey, "source:");
  subjects.emplace(subjects.begin(), "", "(none)");
  Choices fields;
  for (const std::string_view field : field_names) {
    subjects.emplace_back(fmt::format("field:{}", field), fmt::format("the mapped {}", field));
    fields.emplace_back(field, field);
  }
  std::rotate(fields.begin(), fields.begin() + 1, fields.end());  // A rule that sets the id is rarely meant.
  const Choices tests{{"equals", "is"},
                      {"not_equals", "is not"},
                      {"contains", "contains"},
                      {"not_contains", "does not contain"},
                      {"begins_with", "begins with"},
                      {"less", "is under"},
                      {"greater", "is over"},
                      {"regex", "fits the regex"}};
  std::vector<std::string> rows = form.rows_of(key);
  if (rows.empty() || !form[rows.back() + ":subject"].empty() || !form[rows.back() + ":toml"].empty()) {
    rows.push_back(fmt::format("{}:{}", key, rows.size()));
  }
  return page_list(rows, [&](const std::string& row) {
    PageData data;
    data.text("row", row)
        .text("toml", form[row + ":toml"])
        .text("operands", form[row + ":operands"])
        .text("to", form[row + ":to"])
        .flag("is_rule", key == "rules");
    data.section("subject", select_of(form, row + ":subject", "What to test", subjects))
        .section("test", select_of(form, row + ":test", "The test", tests));
    data.section("action", select_of(form, row + ":action", "What to do",
                                     {{"set", "set"}, {"copy", "copy into"}, {"clear", "clear"}}));
    return data.section("target", select_of(form, row + ":field", "Which field", fields));
  });
}

}  // namespace

PageData mapping_inputs_of(const MappingForm& form, Check survey, const Setting& table,
                           const SiteSettings& site, const std::string& sources) {
  for (const std::string_view name : split(survey.fields.empty() ? std::string_view(sources) : "", "\r\n")) {
    survey.fields.push_back({.name = std::string(name), .sample = "?"});
  }
  const auto input = [&](const char* key, std::string_view hint = "") {
    return input_of(form, key, label_of(key), hint);
  };
  PageData page;
  page.flag("has_form", true)
      .flag("has_url", table.file->is_console)
      .text("url", form["url"])
      .text("ignore", form["feed.ignore"])
      .text("sources", joined(survey.fields, "\n", std::mem_fn(&SourceField::name)))
      .flag("has_sources", !survey.fields.empty() || table.find("fields") != nullptr);
  page.list("shop_inputs", PageList{input("name"), input("contact", "feeds@example.com"),
                                    input("currency", site.defaults.mapping.currency),
                                    input("country", site.defaults.mapping.country)});
  page.list("feed_inputs",
            PageList{input("feed.record", survey.layout ? record_of(*survey.layout) : ""),
                     input("feed.delimiter"), input("feed.encoding", survey.encoding), input("feed.member"),
                     input("feed.sheet"), input("download.page_parameter")});
  Choices presets{{"", survey.preset.empty() ? "As it is recognised" : survey.preset + " (recognised)"}};
  std::ranges::transform(*site.defaults.mapping.presets, std::back_inserter(presets),
                         [](const Preset& preset) { return std::pair(preset.name, preset.name); });
  page.list("feed_selects",
            PageList{select_of(form, "feed.preset", label_of("feed.preset"), presets),
                     select_of(form, "feed.decimal_mark", label_of("feed.decimal_mark"),
                               {{"", "As the prices show"}, {",", "Comma"}, {".", "Point"}})});

  std::vector<std::string> keys = form.keys();
  std::erase_if(keys, [](const std::string& key) { return !key.starts_with("fields."); });
  page.list("fields", keys, [&](const std::string& key) { return field_inputs(form, key, survey, table); });
  page.list("filters", condition_inputs(form, "filter", survey))
      .list("fixed_filters", items_in_file(table, "filter"));
  return page.list("rules", condition_inputs(form, "rules", survey))
      .list("fixed_rules", items_in_file(table, "rules"));
}

}  // namespace pricefeed::web
