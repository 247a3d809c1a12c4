#pragma once

#include "web/deeds.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {

/// What an override would do. The template `step` shows it, with the form that does it.
struct Preview {
  std::string title;
  std::string button;  ///< Empty when there is nothing to do.
  std::vector<std::string> effects;
  Pairs hidden{};   ///< Fields that the form carries along.
  PageData more{};  ///< Further fields of the form, and samples.
};

// Each kind of override has these two functions, and a line in step_in.cpp.
using PreviewStep = Preview(Visit& visit);
/// Throws a RequestError for what cannot be done.
using CarryOutStep = ActionNotice(Visit& visit);

PreviewStep preview_block, preview_release, preview_take_off, preview_pause, preview_resume, preview_snooze,
    preview_waive, preview_rollback, preview_create, preview_ignore, preview_unignore, preview_accept,
    preview_revert, preview_product_edit, preview_product_merge;
CarryOutStep block_offer, release_offer, pin_offers, forbid_offers, take_off, pause_shop, resume_shop,
    snooze_shop, waive_guards, roll_shop_back, create_from_offer, ignore_offers, unignore_offers, accept_all,
    revert, carry_out_product_edit, carry_out_product_merge;

/// A queue's page. With a refusal, it says why the action that was taken from it did nothing.
HttpResponse review_page(Visit& visit, const std::string& shop, std::string_view refusal = "");
HttpResponse suspects_page(Visit& visit, const std::string& shop, std::string_view refusal = "");

}  // namespace pricefeed::web
