"""Files and messages: images, tables, data sets, ROS messages, bags and the overlay."""
