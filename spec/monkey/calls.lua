-- The arguments of every function that takes any, after `self`. One that is missing from calls/ is called with none.
local manual = require "spec.docs.manual"

local calls = {}
for _, path in ipairs(manual.files "spec/monkey/calls/*.lua") do
  for name, arguments in pairs(dofile(path)) do
    calls[name] = arguments
  end
end
return calls
