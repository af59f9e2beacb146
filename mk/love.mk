# make test-love draws with LÖVE on a virtual screen and checks the pixels. It leaves its pictures in build/love.
DEVELOPER_PACKAGES += love xvfb xauth libgl1 libglx-mesa0 libgl1-mesa-dri

.PHONY: test-love
test-love: $(AFTER_SETUP)
	@$(call need_program,love,love)
	@$(call need_program,xvfb-run,xvfb)
	@$(MAKE) --no-print-directory LUA=luajit VARIANT= all
	@mkdir -p build/love
	@LUA_PATH='$(CURDIR)/lua/?.lua;$(CURDIR)/?.lua;;' LUA_CPATH='$(CURDIR)/build/luajit/?.so;;' \
	  XDG_DATA_HOME='$(CURDIR)/build/love' timeout 120 xvfb-run -a love spec/love
