-- Asserts that `misuse` raises at its own line in a spec, with a message that holds `text`.
-- It must not make its call as a tail call, which leaves no line.
local assert = require "luassert"

return function(text, misuse)
  local ok, message = pcall(misuse)
  assert.is_false(ok, "expected an error holding: " .. text)
  assert.matches(text, message, 1, true)
  assert.matches("^[^:]*_spec%.lua:%d+: ", message)
end
