#include "settings/option.hpp"

#include <fmt/format.h>

#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "model/currency.hpp"
#include "settings/units.hpp"

namespace pricefeed {
namespace {

std::string quoted_unless_empty(std::string_view text) {
  return text.empty() ? "" : json_string(text);
}

}  // namespace

void apply(const Setting& table, const Options& options, Origins& origins, const std::string& prefix) {
  for (const Setting& item : table.as_table()) {
    const std::string key = prefix + item.name;
    if (const auto option = std::ranges::find(options, key, &Option::key); option != options.end()) {
      option->binding.read(item);
      origins[key] = item.origin();
    } else if (std::ranges::any_of(options,
                                   [&](const Option& known) { return known.key.starts_with(key + "."); })) {
      apply(item, options, origins, key + ".");
    } else {
      std::vector<std::string> known;
      for (const Option& candidate : options) {
        const bool is_table = item.type == Setting::Type::table && prefix.empty();
        known.emplace_back(is_table ? candidate.key.substr(0, candidate.key.find('.')) : candidate.key);
      }
      item.refuse_as_unknown(key, known);
    }
  }
}

std::string show_table(std::string_view name, const Options& options, bool is_masked) {
  std::vector<std::string> values;
  for (const auto& [key, binding, help] : options) {
    if (const std::string value = binding.show(); !value.empty()) {
      values.push_back(
          fmt::format("{} = {}", key, is_masked && binding.show_masked ? binding.show_masked() : value));
    }
  }
  return fmt::format("{} = {{ {} }}", toml_key(name), fmt::join(values, ", "));
}

namespace bind {

Binding text(std::string& member, Check check) {
  return {[&member, check](const Setting& setting) { member = check(setting); },
          [&] { return quoted_unless_empty(member); }};
}

Binding texts(std::vector<std::string>& member, Check check) {
  return {[&member, check](const Setting& setting) {
            member.clear();
            std::ranges::transform(setting.as_list(), std::back_inserter(member), check);
          },
          [&] { return member.empty() ? "" : "[" + joined(member, ", ", json_string) + "]"; }};
}

Binding one_of(std::string& member, const std::vector<std::string>& choices) {
  return {[&member, choices](const Setting& setting) { member = setting.as_choice(choices); },
          text(member).show};
}

Binding secret(std::string& member) {
  return {[&](const Setting& setting) { member = setting.as_secret(); },
          [&] { return quoted_unless_empty(member); },
          [&] { return quoted_unless_empty(member.empty() ? "" : "…"); }};
}

Binding path(std::filesystem::path& member) {
  return {[&](const Setting& setting) { member = setting.as_path(); },
          [&] { return quoted_unless_empty(member.native()); }};
}

Binding flag(bool& member) {
  return {[&](const Setting& setting) { member = setting.as_flag(); },
          [&] { return member ? "true" : "false"; }};
}

Binding integer(std::int64_t& member, std::int64_t least, std::int64_t most) {
  return {[=, &member](const Setting& setting) { member = setting.as_integer(least, most); },
          [&] { return std::to_string(member); }};
}

Binding percent(double& member) {
  return {[&](const Setting& setting) { member = setting.as_number(0, 100); },
          [&] { return fmt::format("{}", member); }};
}

Binding duration(Seconds& member, Seconds least, Seconds most) {
  return {[=, &member](const Setting& setting) {
            member = setting.as_duration();
            if (member < least || member > most) {
              setting.refuse(
                  fmt::format("must be from \"{}\" to \"{}\"", duration_text(least), duration_text(most)));
            }
          },
          [&] { return json_string(duration_text(member)); }};
}

Binding size(std::int64_t& member) {
  return {[&](const Setting& setting) {
            const auto size = parse_byte_size(setting.scalar);
            setting.require(size.has_value(), R"(must be a size such as "500MiB" or "8GiB")");
            member = *size;
          },
          [&] { return json_string(size_text(member)); }};
}

std::string mail_address(const Setting& setting) {
  const std::string& address = setting.as_text();
  const auto is_odd = [](unsigned char c) {
    return c <= ' ' || c > '~' ||
           std::string_view("<>,;:\"()").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::count(address, '@') != 1 || address.front() == '@' || address.back() == '@' ||
      std::ranges::any_of(address, is_odd)) {
    setting.refuse(fmt::format("must be a bare mail address such as \"name@example.com\", not \"{}\"",
                               printable(address)));
  }
  return address;
}

std::string currency_code(const Setting& setting) {
  const std::string_view code = currency_of(setting.as_text());
  setting.require(!code.empty(), "must be an ISO 4217 code such as \"EUR\"");
  return std::string(code);
}

std::string single_line(const Setting& setting) {
  std::string text = setting.as_secret();
  setting.require(std::ranges::none_of(text, [](unsigned char c) { return c < ' '; }),
                  "must be one line of text");
  return text;
}

}  // namespace bind
}  // namespace pricefeed
