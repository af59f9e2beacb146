local inputs = require "spec.fuzz.inputs"

describe("the fuzz targets #unix", function()
  for _, path in ipairs(select(2, inputs.read_all "spec/fuzz/targets/*.lua")) do
    local name = path:match "([%w_]+)%.lua$"
    local target = require("spec.fuzz.targets." .. name)

    it("take the seeds of " .. name, function()
      local seeds = target.seeds()
      assert.is_true(#seeds > 0)
      for _, seed in ipairs(seeds) do
        target.run(seed)
      end
    end)

    local findings, paths = inputs.read_all("spec/fixtures/fuzz/" .. name .. "-*")
    for i, finding in ipairs(findings) do
      it("no longer fail on " .. paths[i], function() target.run(finding) end)
    end
  end

  it("repair a checksum as a save writes it", function()
    local save = inputs.read_all("spec/fixtures/crowd-1.bin")[1]
    assert.equal(save, inputs.reseal(save:sub(1, -9) .. "12345678"))
  end)

  it("write and read base64", function()
    assert.equal("UHJvd2w", inputs.to_base64 "Prowl")
    assert.equal("Prowl", inputs.from_base64 "UHJvd2w=")
  end)
end)
