#pragma once

#include "onboard/check.hpp"
#include "web/mapping_form.hpp"
#include "web/page_data.hpp"

namespace pricefeed::web {

/// What the template `mapping` takes to show a form. `survey` has the feed's source fields, and `table` says
/// where each setting comes from.
PageData mapping_inputs_of(const MappingForm& form, const Check& survey, const Setting& table,
                           const SiteSettings& site);

}  // namespace pricefeed::web
