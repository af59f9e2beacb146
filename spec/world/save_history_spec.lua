-- An NPC's history, against a plain list, through saves and removals.
local history = require "prowl.squad.history"
local levels = require "spec.support.levels"
local random = require "spec.support.random"
local testing = require "prowl.testing"

local SUBJECTS = { false, 7, -2 ^ 40, "7", "", ("long "):rep(60) }

local function note(list, time, event, subject, detail)
  local last = list[#list]
  if last and last.event == event and last.subject == subject and last.detail == detail then list[#list] = nil end
  list[#list + 1] = { time = time, event = event, subject = subject, detail = detail }
  if #list > 12 then table.remove(list, 1) end
end

describe("an NPC's history", function()
  it("is its last twelve entries, with repeats merged, whoever is removed and whenever it is saved", function()
    local draw, world, lists = random(1), testing.scene(levels.yard, { fog = false }).world, {}
    for id = 1, 6 do
      lists[world:spawn({ position = { 1.5 + id, 1.5 } }):id()] = {}
    end
    for round = 1, 600 do
      local id = draw.integer(1, 6)
      local event, subject = draw.integer(1, 2) == 1 and "chose" or "lost", SUBJECTS[draw.integer(1, #SUBJECTS)] or nil
      local detail = draw.integer(1, 3) == 1 and "why" or nil
      if lists[id] then
        history.note(assert(world:get(id)), event, subject, detail)
        note(lists[id], world:time(), event, subject, detail)
      end
      if round % 150 == 0 then
        world:get(round / 150):remove()
        lists[round / 150] = nil
      end
      if round % 25 == 0 then
        world = assert(testing.scene(levels.yard, { fog = false }).world:restore(world:encode()))
      end
      if round % 3 == 0 then world:update(0.1) end
      if lists[id] then assert.same(lists[id], world:get(id):history()) end
    end
  end)
end)
