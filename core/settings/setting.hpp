#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/wording.hpp"
#include "base/time/time.hpp"

namespace pricefeed {

/// Names the file and the line.
class SettingsError : public WordedError {
 public:
  using WordedError::WordedError;
};

struct SettingsFile {
  std::filesystem::path path;
  std::filesystem::path site_folder;  ///< Holds the main file.
  bool is_console = false;            ///< It was typed in the console, and `path` says by whom.
};

/// A value in a settings file, which knows where it stands. Each `as_` throws a SettingsError for another
/// type.
struct Setting {
  enum class Type : std::uint8_t { text, integer, decimal, boolean, list, table };

  Type type = Type::table;
  std::string name;            ///< The last part of the key.
  std::string key;             ///< Dotted, from the top of the file.
  std::string scalar;          ///< Any value that is no list or table, as text.
  std::vector<Setting> items;  ///< In the order of the file.
  std::shared_ptr<const SettingsFile> file;
  std::int64_t line = 0;
  std::int64_t column = 0;

  const std::string& as_text() const;
  const std::string& as_choice(const std::vector<std::string>& choices) const;
  bool as_flag() const;
  std::int64_t as_integer(std::int64_t least, std::int64_t most) const;
  double as_number(double least, double most) const;
  Seconds as_duration() const;
  std::filesystem::path as_path() const;
  const std::vector<Setting>& as_table() const;

  /// A single value counts as a list of one.
  std::span<const Setting> as_list() const;
  std::vector<std::string> as_texts() const;

  /// Text, `{ file = "..." }` for the content of that file, or `{ credential = "..." }` for that of a file in
  /// the site's `secrets/`, which systemd hands to the service.
  std::string as_secret() const;

  /// A table's member; null when there is none.
  const Setting* find(std::string_view member) const;
  const Setting& at(std::string_view member) const;
  void allow_only(const std::vector<std::string>& members) const;

  /// `parse` throws std::invalid_argument.
  template <class Parse>
  auto parsed_by(const Parse& parse) const {
    try {
      return parse(as_text());
    } catch (const std::invalid_argument& error) {
      refuse(std::string("is not valid: ") + error.what());
    }
  }

  /// "file:line"
  std::string origin() const;
  std::string to_toml() const;

  /// `complaint` goes on from the key: "must be ...".
  [[noreturn]] void refuse(std::string_view complaint) const;
  void require(bool condition, std::string_view complaint) const;
  [[noreturn]] void refuse_as_unknown(std::string_view written, std::span<const std::string> known) const;
};

/// Both throw a SettingsError for a file that cannot be read or is not TOML.
Setting parse_settings(std::string_view toml, const SettingsFile& file);
Setting read_settings(const std::filesystem::path& file, const std::filesystem::path& site_folder = "");

/// The `.toml` files in a folder, by name, without hidden ones. A folder that is not there is empty.
std::vector<std::filesystem::path> settings_files_in(const std::filesystem::path& folder);

}  // namespace pricefeed
