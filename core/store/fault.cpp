#include "store/fault.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/core.h>

#include "base/os/log.hpp"
#include "base/os/output_file.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"

namespace pricefeed {
namespace {

constexpr std::string_view findings_file = "findings.txt";

}  // namespace

DatabaseFault DatabaseFault::damaged(std::string_view detail) {
  return {Code::database_damaged, fmt::format("The database is damaged ({}). {}", printable(detail, 300),
                                              info_of(Code::database_damaged).fix)};
}

DatabaseFault DatabaseFault::replaced() {
  const CodeInfo& info = info_of(Code::database_replaced);
  return {info.code, fmt::format("{} Nothing more is written to it. {}", info.meaning, info.fix)};
}

std::vector<Reason> read_findings(const std::filesystem::path& state_dir) {
  const auto file = File::open_if_there(state_dir / findings_file);
  const std::string text = file ? file->head(static_cast<std::size_t>(file->status().st_size)) : "";
  std::vector<Reason> findings;
  for (const std::string_view line : split(text, "\n")) {
    const std::string_view code = line.substr(0, line.find(' '));
    findings.push_back({stored_code(code), std::string(trim(line.substr(code.size())))});
  }
  return findings;
}

void write_findings(const std::filesystem::path& state_dir, const std::vector<Reason>& findings) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  try {
    if (findings.empty()) {
      std::filesystem::remove(state_dir / findings_file);
      return;
    }
    OutputFile file(state_dir / findings_file, 0644);
    for (const Reason& finding : findings) {
      file.append(fmt::format("{} {}\n", name_of(finding.code), printable(finding.message(), 2000)));
    }
    file.commit();
  } catch (const std::system_error& error) {
    log::warn("", fmt::format("what was found about the database cannot be kept: {}", error.what()));
  }
}

void note_damage(const std::filesystem::path& state_dir, const DatabaseFault& fault) {
  if (std::ranges::count(read_findings(state_dir), fault.code, &Reason::code) == 0) {
    write_findings(state_dir, {fault.reason()});
  }
}

}  // namespace pricefeed
