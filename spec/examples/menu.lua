-- luacheck: read globals love
local player = require "spec.examples.player"
local stage = require "shared.stage"
local theme = require "shared.theme"

return function(it)
  it("shows a picture of each example, and marks the chosen card", function()
    player.wait(1)
    local frame = player.look "menu"
    frame:expect("chosen card", theme.teal, 2, 42, 500)
    frame:expect_no("second card's mark", theme.teal, 2, 346, 500)
    frame:expect("hider", theme.teal, 100, 184, 340)
    assert(frame:brightness(488, 350) > 0.2, "the field is dark")
    frame:expect("pawn", theme.teal, 120, 792, 350)
    frame:expect("wall", require("lab.astar").FILLS.wall, 100, 1096, 350)
  end)

  it("opens each example by key or by mouse, and comes back", function()
    for i, name in ipairs { "stealth", "rts", "ruins", "lab" } do
      player.press(tostring(i))
      assert(stage.name == name, stage.name)
      player.press "escape"
      assert(stage.name == "menu", stage.name)
    end
    player.press "left"
    player.press "return"
    assert(stage.name == "lab", stage.name)
    player.press "escape"
    player.click(790, 400)
    assert(stage.name == "ruins", stage.name)
  end)

  it("names the examples when asked for one that there is not", function()
    local ok, message = pcall(love.load, { "chess" })
    assert(not ok and message:find("try stealth, rts, ruins or lab", 1, true), message)
  end)
end
