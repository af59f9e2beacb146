-- A prankster. It roams until it sees someone, creeps up, shouts, and hides for a while.
-- luacheck: read globals behaviour
local B = behaviour

local function sees_someone(npc)
  local target = npc:target()
  return target and target.visible
end

return B.script(function(npc)
  while true do
    npc:run(B.when(function(me) return not sees_someone(me) end, B.seek { pace = 0.7 }))
    if npc:run(B.timeout(15, B.chase { pace = 0.8 })) then
      npc:emit("boo")
      npc:run(B.timeout(npc:random(4, 8), B.hide()))
    end
  end
end)
