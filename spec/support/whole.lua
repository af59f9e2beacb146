-- Prowl with every part loaded, for the specs that walk its table.
local prowl = require "prowl"

for name in pairs(getmetatable(prowl).parts) do
  assert(prowl[name])
end
return prowl
