#include "base/text/wording.hpp"
#include "store/review/ignores.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {

namespace {

/// A block is listed like an ignored offer.
struct AsideEntry {
  const FeedState* feed;
  Ignore what;
};

PageData aside_row(Visit& visit, const AsideEntry& entry, bool is_block) {
  const auto& [feed, what] = entry;
  const bool is_offer = what.scope == Ignore::Scope::offer;
  Override last{.by = what.by, .time = what.time};
  if (is_block) {
    const std::vector<Override> log = visit.store().overrides().after(0, feed->key, what.value);
    const auto block = std::ranges::find(log, Action::block, &Override::action);
    last = block != log.end() ? *block : last;
  }
  return PageData()
      .text("time", visit.when(last.time))
      .text("who", last.by.who)
      .text("note", last.by.note)
      .text("what", is_offer ? fmt::format("{} {}", feed->name, printable(what.value, 60))
                             : fmt::format("The {} \"{}\" of {}", name_of(what.scope), printable(what.value),
                                           feed->name))
      .text("link", is_offer ? offer_link(feed->name, what.value) : "")
      .text("title",
            is_offer
                ? printable(visit.store().records().live(feed->key, what.value).value_or(Offer{}).title, 120)
                : "")
      .text("step_link",
            link(step_link(is_block ? "release" : "unignore", feed->name, what.value),
                 {{"scope", is_block ? "" : std::string(name_of(what.scope))}, {"from", "set-aside"}}));
}

}  // namespace

HttpResponse show_set_aside(Visit& visit) {
  const std::vector<FeedState> feeds = visit.store().feeds().all();
  std::vector<AsideEntry> blocked;
  std::vector<AsideEntry> ignored;
  for (const FeedState& feed : feeds) {
    for (const std::string& id : visit.store().overrides().blocked_ids(feed.key)) {
      blocked.push_back({&feed, {Ignore::Scope::offer, id}});
    }
    for (const Ignore& ignore : Ignores(visit.store()).all(feed.key)) {
      ignored.push_back({&feed, ignore});
    }
  }
  const auto list = [&](const std::string& name, std::vector<AsideEntry>& entries) {
    PageData data = ListPage(visit, name, 50).paginate(entries);
    return data.text("name", name).list("entries", entries, [&](const AsideEntry& one) {
      return aside_row(visit, one, name == "blocked");
    });
  };
  const PageList lists{list("blocked", blocked)
                           .text("heading", "Blocked")
                           .text("remark", "Offline, whatever the shop sends")
                           .text("way_back", "Release…"),
                       list("ignored", ignored)
                           .text("heading", "Ignored")
                           .text("remark", "Not in the review")
                           .text("way_back", "Bring back…")};
  return visit.show("set_aside", "Set aside", PageData().list("lists", lists));
}

}  // namespace pricefeed::web
