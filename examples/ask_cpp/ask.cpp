// Asks whether the path is clear, and prints the answer. See docs/own_robot.md.

#include <iostream>

#include <assist_msgs/action/ask_for_help.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>

using assist_msgs::action::AskForHelp;

int main(int argc, char ** argv)
{
  rclcpp::init(argc, argv);
  auto node = rclcpp::Node::make_shared("ask");
  auto client = rclcpp_action::create_client<AskForHelp>(node, "assist/ask_for_help");
  if (!client->wait_for_action_server()) {
    return 1;
  }

  AskForHelp::Goal goal;
  goal.rover = "cart";
  goal.task_type = "path";
  goal.reason = "Is this path clear?";
  goal.choices = {"clear", "blocked"};

  const auto done = rclcpp::FutureReturnCode::SUCCESS;
  auto sent = client->async_send_goal(goal);
  if (rclcpp::spin_until_future_complete(node, sent) != done || !sent.get()) {
    return 1;
  }
  auto ended = client->async_get_result(sent.get());
  if (rclcpp::spin_until_future_complete(node, ended) != done) {
    return 1;
  }
  const auto result = ended.get().result;
  std::cout << result->ending << ": " << result->choice << std::endl;
  rclcpp::shutdown();
  return 0;
}
