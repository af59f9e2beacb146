-- Saved worlds, with every checksum repaired. An input is what follows the save's first line.
local exercise = require "spec.fuzz.exercise"
local inputs = require "spec.fuzz.inputs"
local plain = require "prowl.world.plain"
local saved_scene = require "spec.support.saved_scene"
local seal = require "prowl.world.seal"

-- The crowd and the fog have a target of their own, and the places are many. An input that lacks them is lent these.
local function split(save)
  local data = assert(seal.open(save))
  local lent = { crowd = data.crowd, fog = data.fog, places = data.places }
  data.crowd, data.fog, data.places = nil, nil, nil
  return plain.encode(data), lent
end

local SAVE = inputs.read_all("spec/fixtures/world-1.save")[1]
local BODY, LENT = split(SAVE)

return {
  reads_in_lua = true,
  run = function(bytes)
    local data = exercise.loaded(plain.decode(bytes))
    if not data then return end
    for key, value in pairs(LENT) do
      if data[key] == nil then data[key] = value end
    end
    local scene = saved_scene.empty { allow_errors = true }
    local world = exercise.loaded(scene.world:restore(seal.wrap(plain.encode(data))))
    for _ = 1, 3 do
      scene.world:update(0.1)
    end
    for npc in scene.world:each() do
      npc:explain()
    end
    if world then assert(world:encode()) end
  end,
  seeds = function()
    local seeds = { BODY }
    local scene = saved_scene.busy()
    for i = 2, 4 do
      scene:run(i - 1.5)
      seeds[i] = split(scene.world:encode())
    end
    return seeds
  end,
  words = inputs.words(
    "",
    "t f n0; n1; n-1; n2; n99; n1p-1; n1p60; n1p1000; ninf; n-inf; nnan; r1; r2; r9; s0: s1:x {}"
  ),
}
