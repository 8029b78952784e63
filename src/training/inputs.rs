pub fn write_inputs() {}
