#include "web/deeds.hpp"

#include <map>
#include <mutex>

namespace pricefeed::web {
namespace {

struct RememberedNotice {
  ActionNotice deed;
  Time time;
  bool is_told = false;
};

std::mutex deeds_mutex;
std::map<std::string, RememberedNotice> deeds_by_session;

}  // namespace

HttpResponse tell(const Visit& visit, ActionNotice deed) {
  const std::lock_guard lock(deeds_mutex);
  std::erase_if(deeds_by_session,
                [&](const auto& one) { return one.second.time < visit.now - std::chrono::days(1); });
  return redirect((deeds_by_session[visit.session] = {std::move(deed), visit.now}).deed.page);
}

std::optional<ActionNotice> last_deed(const Visit& visit) {
  const std::lock_guard lock(deeds_mutex);
  const auto last = deeds_by_session.find(visit.session);
  return last != deeds_by_session.end() ? std::optional(last->second.deed) : std::nullopt;
}

std::optional<ActionNotice> untold_deed(const Visit& visit) {
  const std::lock_guard lock(deeds_mutex);
  const auto last = deeds_by_session.find(visit.session);
  if (last == deeds_by_session.end() || last->second.is_told) {
    return std::nullopt;
  }
  const ActionNotice& deed = last->second.deed;
  return deed.page.substr(0, deed.page.find('?')) == visit.request.path ? std::optional(deed) : std::nullopt;
}

std::optional<PageData> take_news(const Visit& visit) {
  const auto deed = untold_deed(visit);
  if (!deed) {
    return std::nullopt;
  }
  const std::lock_guard lock(deeds_mutex);
  deeds_by_session[visit.session].is_told = true;
  return PageData()
      .text("words", deed->words)
      .text("link", deed->link)
      .text("deed", deed->undo ? std::to_string(deed->form) : "")
      .list("stamps", deed->stamps);
}

}  // namespace pricefeed::web
