# For love-android 11, which wants a folder for each module, named after it.
LOCAL_PATH := $(call my-dir)
PROWL_NAME := $(notdir $(LOCAL_PATH))

include $(CLEAR_VARS)
LOCAL_MODULE := $(PROWL_NAME)
LOCAL_MODULE_FILENAME := $(PROWL_NAME)
LOCAL_SRC_FILES := $(file <$(LOCAL_PATH)/sources.txt)
LOCAL_CFLAGS := -ffp-contract=off -fno-math-errno -fvisibility=hidden -ffunction-sections -fdata-sections
LOCAL_LDFLAGS := -Wl,--gc-sections
LOCAL_SHARED_LIBRARIES := liblove
include $(BUILD_SHARED_LIBRARY)
