-- A sentry made of ready-made parts. It keeps watch where it was put, looks into noises, and raises the alarm
-- before it gives chase.
-- luacheck: read globals behaviour
local B = behaviour

local raise_alarm = B.action(function(npc) npc:emit("alarm", npc:target()) end)

local function is_sure(npc)
  local target = npc:target()
  return target and target.visible and npc:suspicion() > 0.5
end

return B.loop(B.priority {
  B.when(is_sure, B.sequence { B.priority { B.cooldown(10, raise_alarm), B.wait(0) }, B.chase() }),
  B.search { duration = 5 },
  B.investigate { pace = 0.6 },
  B.guard(),
})
