-- How a part of a world adds its state to saves. It registers a section as its module loads.
local space = require "prowl.world.space"

local sections = {}

---What `check` may ask about the save that is being restored.
---@class prowl.SaveInHand
---@field ids prowl.Id[] the NPCs' ids, in the order of world:each
---@field now number
---@field find_agent fun(id: prowl.Id): ... a saved agent's radius, whether it is on a link, facing and position

---`save` gives plain data, with NPCs as their ids. Whole floats in it come back as integers.
---`check` changes nothing, and raises if the data is bad. `saved` is nil if the save has no such section.
---`restore` cannot fail, and gets what `check` gave. The zone, crowd, fog and NPCs are back by then, though packed.
---@class prowl.Section
---@field name string
---@field save fun(world: prowl.World): any
---@field check fun(world: prowl.World, saved: any, ids: table<prowl.Id, true>, save: prowl.SaveInHand): any
---@field restore fun(world: prowl.World, saved: any, staged: any)
---@field from_v1? fun(data: table): any the section's data, from the whole of a version 1 save

---A field of each NPC that is saved.
---@class prowl.SavedField
---@field first any
---@field rule string a letter for what it may be, as csrc/binding/world/plain_check.c lists them
---@field fits? fun(value: any): any whether a string or table may be its value, for a letter of its own. It may raise

---@type table<string, prowl.SavedField>
sections.fields = {}

---In order of name.
---@type prowl.Section[]
sections.list = {}

---@param section prowl.Section
function sections.register(section)
  sections.list[#sections.list + 1] = section
  table.sort(sections.list, function(a, b) return a.name < b.name end)
end

---Refuses a save, from within `check`.
---@param holds any
---@param what string
function sections.need(holds, what)
  if not holds then error("the saved world is damaged: bad " .. what, 0) end
end

---Needs a table whose fields have the types of the template's.
---@param data any
---@param template table
---@param what string
function sections.conform(data, template, what)
  sections.need(type(data) == "table", what)
  for field, example in next, template do
    sections.need(type(data[field]) == type(example) and data[field] == data[field], what)
  end
end

---@param number any
---@param least number
---@param most number
---@return boolean
function sections.is_whole(number, least, most)
  return space.is_finite(number) and number % 1 == 0 and number >= least and number <= most
end

---Whether something saved is a point. If so its coordinates are made floats again.
---@param world prowl.World
---@param point any
---@return boolean
function sections.is_point(world, point)
  if type(point) ~= "table" then return false end
  return space.read(world, point, point[1], point[2], world.dimensions == 3 and point[3] or nil) ~= nil
end

return sections
