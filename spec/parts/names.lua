-- Prints the name of each function that makes something, and of each method of a zone, in a build of every part.
local core = require "prowl.core"
local prowl = require "spec.support.whole"

for _, part in ipairs { "zone", "grid", "crowd", "fog" } do
  for name in pairs(prowl[part]) do
    print(part .. "." .. name)
  end
end
for name in pairs(core.methods.Zone) do
  print("Zone." .. name)
end
