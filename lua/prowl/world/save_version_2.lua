-- Gives version 2 of a world's save, or what is read of version 1, the shape of today's.
-- It has a column for each field of the NPCs, one list of all their progress, and what belongs to users as one value.
local packed = require "prowl.world.packed"
local plain = require "prowl.world.plain"
local references = require "prowl.world.references"
local sections = require "prowl.world.sections"

local NONE = {}

local function add_columns(data, columns)
  local history, chances = data.sections.history or NONE, data.sections.senses.chances
  data.sections.senses.rings, columns.serial, columns.chance = history.rings, history.serials, {}
  columns.signals = history.signals and assert(plain.decode(history.signals))
  for slot = 1, #data.ids do
    columns.chance[slot] = { chances[2 * slot + 1], chances[2 * slot + 2] }
  end
  data.sections.history = nil
end

---Raises if it is damaged.
---@param data table
---@param user_data table? if it has been read
---@param loading table
return function(data, user_data, loading)
  sections.conform(data, { ids = {}, fields = {}, progress = {}, nodes = {}, tasks = {}, sections = {} }, "contents")
  user_data = user_data or assert(plain.decode(data.user_data))
  sections.conform(user_data, { memory = {}, memories = {}, mods = {}, scripts = {} }, "memory")
  add_columns(data, data.fields)
  local names, records, in_memory = packed.fields(), {}, references.tables_in_memory(user_data)
  for slot = 1, #data.ids do
    local record, start, after = { 0 }, data.progress[slot], data.progress[slot + 1] or #data.tasks + 1
    for i, name in ipairs(names) do
      local value = (data.fields[name] or NONE)[slot]
      if value ~= nil then
        record[1], record[record[1] + 2], record[record[1] + 3] = record[1] + 2, i, value
      end
    end
    sections.need(start >= (data.progress[slot - 1] or 1) and after <= #data.tasks + 1, "progress")
    for at = start, after - 1 do
      record[record[1] + 2 + at - start] = data.tasks[at]
    end
    records[slot] = record
  end
  if data.zone.off_ground then
    local by_slot = {}
    for i, slot in ipairs(require("prowl.world.save_zone").sample(#data.ids)) do
      by_slot[slot] = data.zone.off_ground[i]
    end
    data.zone.off_ground = by_slot
  end
  data.at_once, data.early, loading.user_data, loading.field_names = data.ids, {}, user_data, names
  function loading.in_memory(value) return in_memory[value] end
  function loading.record(number) return records[number] end
end
