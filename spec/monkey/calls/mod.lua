local V = require "spec.monkey.values"

local one_of, options = V.one_of, V.options

local MOD = [[
  return behaviour.loop(behaviour.script(function(npc)
    npc:emit("said", { npc:position() })
    npc:move_to(npc:random_point(4))
    while npc:random(8) == 1 do npc.memory[#npc.memory + 1] = ("x"):rep(100) end
    npc:wait(0.1)
  end))
]]

return {
  ["prowl.mod.compile"] = { MOD, "mod.lua", options { instructions = one_of(5000, 1e6), bytes = one_of(2e4, 1e6) } },
  ["prowl.mod.load"] = { "examples/mods/sentry.lua" },
  ["prowl.mod.reload"] = { function(monkey) return monkey:make("Behaviour", "prowl.mod.compile") end, MOD },
}
