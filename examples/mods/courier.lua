-- A courier, written as a script. It carries parcels from memory.depot to memory.customer, and runs from hostiles.
-- An interrupted or restored script starts again, so whatever it must not forget is in its memory.
-- luacheck: read globals behaviour
local B = behaviour

local deliver = B.script(function(npc)
  local memory = npc.memory
  while true do
    local arrived = npc:move_to(memory.carrying and memory.customer or memory.depot)
    if not arrived then
      npc:wait(2) -- perhaps a door will open
    elseif memory.carrying then
      memory.carrying, memory.delivered = false, (memory.delivered or 0) + 1
      npc:emit("delivered", memory.delivered)
    else
      npc:wait(0.5)
      memory.carrying = true
    end
  end
end)

return B.priority { B.flee(), deliver }
