#include "operate/backup.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "model/request_error.hpp"
#include "store/maintenance.hpp"
#include "store/store.hpp"

namespace pricefeed {

namespace fs = std::filesystem;

void back_up(const fs::path& state_dir, const fs::path& target) {
  const fs::path live = StateFolder(state_dir).database();
  if (!fs::exists(live)) {
    throw RequestError(fmt::format("There is no database in {} yet.", state_dir.string()));
  }
  const fs::path place = fs::weakly_canonical(fs::absolute(target));
  const bool is_live = place.parent_path() == fs::canonical(state_dir) &&
                       place.filename().native().starts_with(live.filename().native());
  if (is_live || (fs::exists(place) && !fs::is_regular_file(place))) {
    throw RequestError(
        fmt::format("{} is no place for a backup. Name a file, such as backup.db.", target.string()));
  }
  const fs::path partial = fmt::format("{}.{}.partial", place.string(), ::getpid());
  try {
    const File file = File::open_or_create(partial);
    Maintenance::copy(live, partial);
    file.sync();
    fs::rename(partial, place);
    File::open(place.parent_path()).sync();
  } catch (const std::runtime_error& error) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw std::runtime_error(fmt::format("The backup to {} failed: {}", target.string(), error.what()));
  }
}

}  // namespace pricefeed
