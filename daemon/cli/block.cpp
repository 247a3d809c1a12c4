#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "inspect/explain.hpp"
#include "inspect/offer_lookup.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "operate/blocks.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

/// `block`, and `unblock`.
class BlockCommand final : public Command {
 public:
  explicit BlockCommand(bool blocks) : blocks_(blocks) {}

  Usage usage() override {
    return {blocks_ ? "block" : "unblock",
            blocks_ ? "Take one offer offline, and keep it so" : "Undo a block, and release a withheld price",
            {{"shop", &shop_, "The shop", true},
             {"offer", &offer_, "The offer's id or GTIN", true},
             note_argument(note_)}};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load_to_write();
    Store store(settings.site.state_dir, Store::Access::write);
    require_shop(store, settings, shop_);
    const std::string id = offer_meant(store, settings);
    const Signature by{invocation.user, note_};
    Unblocked undone;
    std::string result;
    if (blocks_) {
      result = block(store, shop_, id, by, system_now()) ? "is blocked, and offline" : "was blocked already";
    } else {
      undone = unblock(store, shop_, id, by, system_now());
      result = undone.was_withheld  ? (undone.was_blocked ? "is unblocked, and its withheld price is released"
                                                          : "has its withheld price released")
               : undone.was_blocked ? "is unblocked"
                                    : "was neither blocked nor withheld";
    }
    print_line(invocation.json ? JsonObject()
                                     .text("shop", shop_)
                                     .text("id", id)
                                     .flag("blocked", blocks_)
                                     .flag("released", undone.was_withheld)
                                     .str()
                               : fmt::format("{} {} {}.", shop_, printable(id), result));
    return Exit::fine;
  }

 private:
  /// An offer can be blocked before it is stored, such as a new one in a held feed.
  std::string offer_meant(Store& store, const Settings& settings) const {
    if (blocks_ && offers_named(store, store.feeds().state_of(shop_), offer_).empty()) {
      if (const auto found = explain(store, settings, shop_, offer_, system_now());
          found.size() == 1 && found.front().record) {
        return found.front().id;
      }
    }
    return offer_named(store, shop_, offer_);
  }
  bool blocks_;
  std::string shop_;
  std::string offer_;
  std::string note_;
};

}  // namespace

std::unique_ptr<Command> block_command() {
  return std::make_unique<BlockCommand>(true);
}

std::unique_ptr<Command> unblock_command() {
  return std::make_unique<BlockCommand>(false);
}

}  // namespace pricefeed::cli
