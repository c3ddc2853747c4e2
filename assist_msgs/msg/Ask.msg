# A request that ends in a Response, and that the robot may score afterwards. Send it again,
# unchanged, whenever it is not on the Board and neither its last Response nor a Refusal has come.
HelpRequest request     # for a question, the reason is its text
string kind             # drive, choice or point
string[] choices        # for choice: 2 to 9
uint8[] picture         # JPEG or PNG, up to 1 MB; may be empty
float64 score_within_s  # how long to wait for a Score after the Response; 0 if none will come
