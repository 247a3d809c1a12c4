#pragma once

#include <string>
#include <string_view>

// The mapping editor's boxes have labels, where a settings file has keys.
namespace pricefeed::web {

/// The label of the box for a key such as `feed.sheet`, or for a key of a field's rule such as `regex`.
std::string_view label_of(std::string_view key);

/// A message that speaks of settings files and commands, said in the words of the form.
std::string in_form_words(std::string message);

}  // namespace pricefeed::web
