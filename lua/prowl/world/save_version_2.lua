-- Gives version 2 of a world's save, or what is read of version 1, the shape of today's.
-- It has a column for each field of the NPCs, one list of all their progress, and what belongs to users as one value.
local packed = require "prowl.world.packed"
local plain = require "prowl.world.plain"
local references = require "prowl.world.references"
local sections = require "prowl.world.sections"

local NONE = {}
local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local function add_columns(data, columns)
  local history, chances = data.sections.history or NONE, data.sections.senses.chances
  data.sections.senses.rings, columns.serial, columns.chance = history.rings, history.serials, {}
  columns.signals = history.signals and assert(plain.decode(history.signals))
  for slot = 1, #data.ids do
    columns.chance[slot] = { chances[2 * slot + 1], chances[2 * slot + 2] }
  end
  data.sections.history = nil
end

-- A task had its form, state, status and detail, then the length of its fields and the number and value of each that
-- was not its first. Field 0 was the end of its rest, and -1 the time that it was owed. Gives where the next begins.
local function add_task(record, nodes, list, at)
  local last = record.count
  record[last + 1], record.count = list[at], last + 1
  if list[at] == 0 then return at + 1 end
  local saved, after = nodes[list[at]], at + 5 + list[at + 4]
  sections.need(after > at and after < at + 1000 and last < 1e6, "progress")
  record[last + 2], record[last + 3], record[last + 4] = list[at + 1], list[at + 2], list[at + 3]
  record[last + 6], record.count = 0, last + 6 + #saved.fields
  for i = at + 5, after - 1, 2 do
    record[last + (list[i] > 0 and 6 + list[i] or 5 - list[i])] = list[i + 1]
  end
  if saved.has_more then
    record.count, after = record.count + 1, after + 1
    record[record.count] = list[after - 1]
  end
  for _ = 1, saved.children do
    after = add_task(record, nodes, list, after)
  end
  return after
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
  local names, records, in_memory = packed.FIELDS, {}, references.tables_in_memory(user_data)
  local recorder = plain.recorder(0) -- so that the fields are checked as today's are
  recorder.write {}
  for slot = 1, #data.ids do
    local record, start = packed.firsts(), data.progress[slot]
    for i, name in ipairs(names) do
      record[i] = (data.fields[name] or NONE)[slot] or record[i]
    end
    recorder.put(nil, unpack(record))
    recorder.close()
    record.count = #names
    if start < (data.progress[slot + 1] or #data.tasks + 1) then add_task(record, data.nodes, data.tasks, start) end
    records[slot] = record
  end
  local row, written = recorder.finish()
  packed.check(loading.world, written, assert(plain.decode_row(row)), { { fields = names } })
  for _, script in next, user_data.scripts do
    local child = { count = 0 }
    if script.child and script.child[1] then add_task(child, data.nodes, script.child, 1) end
    script.child = script.child and child
  end
  if data.zone.off_ground then
    local by_slot = {}
    for i, slot in ipairs(require("prowl.world.save_zone").sample(#data.ids)) do
      by_slot[slot] = data.zone.off_ground[i]
    end
    data.zone.off_ground = by_slot
  end
  data.at_once, data.early, loading.user_data = data.ids, {}, user_data
  function loading.in_memory(value) return in_memory[value] end
  function loading.record(number) return records[number] end
end
