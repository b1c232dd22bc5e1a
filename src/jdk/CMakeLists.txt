coldbrew_layer(jdk DEPENDS coldbrew_jni)
